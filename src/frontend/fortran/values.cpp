#include "frontend/fortran/values.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "frontend/fortran/layout.h"
#include "support/text.h"

namespace acctune::frontend::fortran {
namespace {

/// Passes each name in the text through `rename`, with the character before it.
std::string with_names(const std::string& text, const std::function<std::string(char, const std::string&)>& rename) {
  std::string made;
  for (auto next = text.begin(); next != text.end();) {
    const auto end = std::find_if_not(next, text.end(), is_name_letter);
    if (end != next) {
      made += rename(next == text.begin() ? ' ' : next[-1], {next, end});
    } else if (*next != '@') {
      made += *next;
    }
    next = std::max(end, next + 1);
  }
  return made;
}

std::string bound_text(std::string_view which, const std::string& array, size_t dimension) {
  return fmt::format("@{}({}, {}, 8)", which, array, dimension + 1);
}

bool has_fixed_strides(const Symbol& symbol) {
  if (symbol.type.is_polymorphic) return symbol.rank() == 0;
  return symbol.is_contiguous || symbol.is_allocatable ||
         (symbol.shape != Shape::AssumedShape && symbol.shape != Shape::Deferred);
}

}  // namespace

std::vector<std::string> guards_of(std::span<const Part> designator) {
  std::vector<std::string> guards;
  for (const auto& [symbol, text, element] : designator) {
    if (symbol->is_optional) guards.push_back(fmt::format("@present({})", text));
    if (symbol->is_indirect())
      guards.push_back(fmt::format("@{}({})", symbol->is_pointer ? "associated" : "allocated", text));
  }
  return guards;
}

std::string HostValues::integer(const std::string& text, const std::vector<std::string>& guards) {
  const Slot slot{text, guards};
  auto found = std::ranges::find(slots_, slot);
  if (found == slots_.end()) found = slots_.insert(found, slot);
  return fmt::format("v[{}]", kResults + (found - slots_.begin()));
}

std::string HostValues::truth(const std::string& condition, std::vector<std::string> guards) {
  guards.push_back(condition);
  return integer("1", guards);
}

std::string HostValues::is_there(const Designator& designator) {
  const std::vector<std::string> guards = guards_of(designator);
  return guards.empty() ? "" : integer("1", guards);
}

/// Arrays that one procedure declares with the same bounds share them, so that a kernel computes their indices once.
void HostValues::add_dimension(const Designator& designator, HostShape& shape) {
  const auto& [symbol, text, element] = designator.back();
  const size_t dimension = shape.lower.size();
  const Bounds& bounds = symbol->bounds[dimension];
  const std::vector<std::string> guards = guards_of(designator);
  const bool can_share = symbol->shape == Shape::Explicit && guards.empty();
  const auto alike = std::ranges::find_if(declared_, [&](const Declared& other) {
    return can_share && other.array->owner == symbol->owner && is_same(other.bounds->lower, bounds.lower) &&
           is_same(other.bounds->upper, bounds.upper);
  });
  Declared made{symbol, &bounds};
  if (alike != declared_.end()) {
    made = *alike;
  } else {
    const std::optional<std::int64_t> lower = constant_of(bounds.lower);
    const std::optional<std::int64_t> upper = constant_of(bounds.upper);
    const std::string first = bound_text("lbound", text, dimension);
    made.lower = lower ? std::to_string(*lower) : integer(first, guards);
    if (lower && upper) {
      made.extent = std::to_string(std::max<std::int64_t>(*upper - *lower + 1, 0));
    } else if (symbol->shape != Shape::AssumedSize || bounds.upper) {
      made.extent = integer(fmt::format("{} - {} + 1", bound_text("ubound", text, dimension), first), guards);
    }
    if (can_share) declared_.push_back(made);
  }
  shape.lower.push_back(made.lower);
  shape.extent.push_back(made.extent);
}

HostShape HostValues::shape(const Designator& designator) {
  const auto& [symbol, text, element] = designator.back();
  const std::optional<std::int64_t> bytes = element_bytes(*symbol);
  HostShape made{bytes ? std::to_string(*bytes)
                       : integer(fmt::format("@storage_size({}, 8) / 8", text), guards_of(designator))};
  while (std::ssize(made.lower) < symbol->rank()) add_dimension(designator, made);
  return made;
}

HostData HostValues::data(const Designator& designator) {
  const auto& [symbol, text, element] = designator.back();
  HostData made{shape(designator)};
  for (std::string stride = made.element_bytes; const std::string& extent : made.extent) {
    made.stride.push_back(stride);
    stride = fmt::format("({} * (long){})", stride, extent);
  }
  std::vector<std::string> guards = guards_of(designator);
  if (has_fixed_strides(*symbol)) {
    made.base = integer(fmt::format("@loc({})", text), guards);
    return made;
  }
  // `loc` of a whole array with gaps would be that of a packed copy. So the strides come from neighbouring elements.
  std::vector<std::string> corner;
  std::vector<std::string> is_filled;
  for (size_t dimension = 0; dimension < made.lower.size(); ++dimension) {
    corner.push_back(bound_text("lbound", text, dimension));
    is_filled.push_back(fmt::format("{} >= {}", bound_text("ubound", text, dimension), corner.back()));
  }
  guards.push_back(fmt::to_string(fmt::join(is_filled, " .and. ")));
  made.base = integer(fmt::format("@loc({}({}))", text, fmt::join(corner, ", ")), guards);
  std::vector<std::string> tests;
  for (size_t dimension = 0; dimension < corner.size(); ++dimension) {
    std::vector<std::string> neighbour = corner;
    neighbour[dimension] += " + 1";
    guards.push_back(fmt::format("{} > {}", bound_text("ubound", text, dimension), corner[dimension]));
    const std::string next = integer(fmt::format("@loc({}({}))", text, fmt::join(neighbour, ", ")), guards);
    guards.pop_back();
    const std::string packed = std::exchange(
        made.stride[dimension], fmt::format("({0} ? {0} - {1} : {2})", next, made.base, made.stride[dimension]));
    tests.push_back(fmt::format("{} == {}", made.stride[dimension], packed));
  }
  made.is_contiguous = fmt::to_string(fmt::join(tests, " && "));
  return made;
}

std::string HostValues::holder(const Designator& designator) {
  const std::span<const Part> record = std::span(designator).first(designator.size() - 1);
  return integer(fmt::format("@loc({})", record.back().element), guards_of(record));
}

std::vector<std::string> HostValues::statements(const std::string& array) const {
  std::vector<std::string> lines;
  std::vector<std::string> open;
  const auto guard = [&](const std::vector<std::string>& wanted) {
    const auto kept = static_cast<size_t>(std::ranges::mismatch(open, wanted).in1 - open.begin());
    for (; open.size() > kept; open.pop_back()) lines.emplace_back("end if");
    for (; open.size() < wanted.size(); open.push_back(wanted[open.size()]))
      lines.push_back(fmt::format("if ({}) then", wanted[open.size()]));
  };
  for (size_t index = 0; index < slots_.size(); ++index) {
    guard(slots_[index].guards);
    lines.push_back(fmt::format("{}({}) = {}", array, kResults + index + 1, slots_[index].text));
  }
  guard({});

  // The program may have its own `loc` or `present`. A block gives the name back to the intrinsic, and the program's
  // variable goes by another.
  std::set<std::string> hidden;
  for (const std::string& line : lines) {
    with_names(line, [&](char before, const std::string& name) {
      if (before == '@' && find_name(scope_, name) != nullptr) hidden.insert(name);
      return name;
    });
  }
  std::set<std::string> renamed;
  for (std::string& line : lines) {
    line = with_names(line, [&](char before, const std::string& name) {
      const std::string lower = normalised(name);
      if (before == '@' || before == '%' || !hidden.contains(lower) ||
          find_name(scope_, lower)->role == Role::Procedure)
        return name;
      renamed.insert(fmt::format("acctune_{0} => {0}", lower));
      return fmt::format("acctune_{}", lower);
    });
  }
  if (hidden.empty()) return lines;
  lines.insert(lines.begin(), {"block", fmt::format("intrinsic {}", fmt::join(hidden, ", "))});
  lines.emplace_back("end block");
  if (renamed.empty()) return lines;
  lines.insert(lines.begin(), fmt::format("associate ({})", fmt::join(renamed, ", ")));
  lines.emplace_back("end associate");
  return lines;
}

}  // namespace acctune::frontend::fortran
