// A click on a heading sorts its table: figures from the largest, text from the first, and then the other way.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const cell = (row) => row.cells[column];
    const rows = [...body.rows];
    const isFigure = rows.every((row) => "value" in cell(row).dataset);
    const order = heading.getAttribute("aria-sort");
    const descends = order ? order === "ascending" : isFigure;
    const compare = (left, right) => isFigure
      ? cell(left).dataset.value - cell(right).dataset.value
      : cell(left).textContent.localeCompare(cell(right).textContent, "en", { numeric: true });
    body.append(...rows.sort((left, right) => descends ? compare(right, left) : compare(left, right)));
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  }));
}
