// Opens the page in headless Chromium, wide and light, and narrow and dark.
#include <gmock/gmock.h>

#include "common/workspace.h"
#include "report/page/markup.h"
#include "report/render.h"
#include "report/sample.h"

namespace acctune::report {
namespace {

using testing::HasSubstr;
using namespace std::chrono_literals;

constexpr const char* kHostileName = R"("'><script>window.ran=1<\script><img src=x onerror="window.ran=1">&amp;.c)";

/// Each finding becomes a line "FRAME QUESTION: ANSWER".
constexpr std::string_view kProbe = R"js(
addEventListener("load", () => {
  const lines = [];
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument;
    const say = (question, answer) => lines.push(`${frame.id} ${question}: ${answer}`);
    const all = (selector) => [...page.querySelectorAll(selector)];
    const style = (selector) => frame.contentWindow.getComputedStyle(page.querySelector(selector));
    const box = (selector) => page.querySelector(selector).getBoundingClientRect();
    const isBright = (colour) => colour.match(/\d+/)[0] > 128;
    const order = () => all("#region-table tbody tr").map((row) => row.cells[0].textContent.split(":").pop());
    const sortedBy = (column) => (all("#region-table th button")[column].click(), order());
    for (const part of all("details")) part.open = true;

    say("headline", page.querySelector("h1").textContent);
    say("bright paper and ink", [isBright(style("body").backgroundColor), isBright(style("body").color)]);
    say("overflows", page.documentElement.scrollWidth > page.documentElement.clientWidth);
    say("foreign code", [Boolean(frame.contentWindow.ran), page.scripts.length - 1, page.images.length]);
    say("name is intact", page.querySelector("#region-1 h3").textContent === `${frame.dataset.name}:16`);
    say("dead links", all("a").filter((link) => !page.querySelector(link.getAttribute("href"))).length);
    say("at first", order());
    say("by untuned time", sortedBy(3));
    say("and again", sortedBy(3));
    say("by name", sortedBy(0));
    say("kernels before and after", (box(".tall .kernels").width / all(".tall .kernels")[1].getBoundingClientRect().width).toFixed(1));
    say("roofline from the top", [".spot.before", ".spot.after", "path.roof"].sort((a, b) => box(a).top - box(b).top));
    say("trials drawn", page.querySelector("path.trials").getAttribute("d").match(/M/g).length);
  }
  document.body.textContent = lines.join("\n") + "\n";
});
)js";

Report three_regions() {
  Report report = sample(std::string(kHostileName) + std::string(150, 'w'));
  report.command += "</title></script></style><script>window.ran=1</script>";
  report.regions[0].code += "</code></pre><script>window.ran=1</script>";
  report.regions.push_back({.file = "z.c", .line = 10, .launches = 1, .before = 9us, .after = 9us});
  report.regions.push_back({.file = "z.c", .line = 9, .launches = 1, .before = 2ms, .after = 1ms, .trials = 2});
  return report;
}

TEST(Browser, ThePageSortsFitsAndKeepsTextAsText) {
  const Report report = three_regions();
  const auto frame = [&](const char* id, const char* style) {
    return element("iframe",
                   {{"id", id}, {"style", style}, {"data-name", report.regions[0].file}, {"srcdoc", to_html(report)}});
  };
  const test::Workspace workspace;
  workspace.write(
      "probe.html",
      (Markup::verbatim("<!DOCTYPE html><meta charset=utf-8>") + frame("wide", "width: 1200px; color-scheme: light") +
       frame("narrow", "width: 340px; color-scheme: dark") + element("script", Markup::verbatim(kProbe)))
          .html());
  // Chromium's sandbox does not start as root, as CI is. No name resolves, so it reaches no network.
  const Outcome outcome = workspace.run({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
                                         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                                         "--user-data-dir=" + workspace.path("profile").string(), "--dump-dom",
                                         "file://" + workspace.path("probe.html").string()});
  ASSERT_TRUE(test::succeeded(outcome));

  EXPECT_THAT(outcome.output, HasSubstr("wide bright paper and ink: true,false\n"));
  EXPECT_THAT(outcome.output, HasSubstr("narrow bright paper and ink: false,true\n"));
  for (const std::string width : {"wide ", "narrow "}) {
    for (const char* finding :
         {"headline: 2.50× as fast", "overflows: false", "foreign code: false,0,0", "name is intact: true",
          "dead links: 0", "at first: 16,9,10", "by untuned time: 9,16,10", "and again: 10,16,9", "by name: 16,9,10",
          "kernels before and after: 2.0", "roofline from the top: path.roof,.spot.after,.spot.before",
          "trials drawn: 4"}) {
      EXPECT_THAT(outcome.output, HasSubstr(width + finding + '\n'));
    }
  }
}

}  // namespace
}  // namespace acctune::report
