#include "search/agreement.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "search/output.h"
#include "search/program.h"

namespace acctune::search {

/// Without the runtime's trace, which names schedules, and without warnings at lines that the rewrite moves.
std::string ExpectedOutcome::own_errors(const Outcome& outcome) const {
  std::string kept;
  std::istringstream lines(outcome.errors);
  bool in_warning = false;
  for (std::string line; std::getline(lines, line);) {
    const auto is_named = [&](const std::string& source) { return line.find(source + ':') != std::string::npos; };
    in_warning = std::ranges::any_of(sources_, is_named) || (in_warning && line.starts_with(' '));
    if (!in_warning && !line.starts_with("ACC:")) kept.append(line).push_back('\n');
  }
  return kept;
}

void ExpectedOutcome::add(const Outcome& untuned) {
  if (outputs_.empty()) first_ = {.exit_status = untuned.exit_status};
  require_steady(first_, untuned);
  outputs_.push_back(untuned.output);
  errors_.push_back(own_errors(untuned));
}

ExpectedOutcome::Judgement ExpectedOutcome::judge(const Outcome& tuned) const {
  if (describe_end(tuned) != describe_end(first_)) return {"it ended with " + describe_failure(tuned)};
  Judgement judgement;
  const auto add_stream = [&](std::string_view stream, const OutputComparison& comparison) {
    judgement.compared_words += comparison.compared;
    if (comparison.difference && !judgement.difference) {
      judgement.difference = fmt::format("on {}, {}", stream, *comparison.difference);
    }
    if (comparison.masked == 0) return;
    judgement.masked.push_back(
        comparison.first_masked_line == 0
            ? fmt::format("On {} untuned runs print different numbers of lines, so only the first and last lines "
                          "that they share were compared.",
                          stream)
            : fmt::format("On {}, what varies between untuned runs or reads a timer was masked: {} {}, from line {}.",
                          stream, comparison.masked, comparison.masked == 1 ? "line" : "lines",
                          comparison.first_masked_line));
  };
  add_stream("standard output", compare_output(outputs_, tuned.output, tolerance_));
  add_stream("standard error", compare_output(errors_, own_errors(tuned), tolerance_));
  return judgement;
}

}  // namespace acctune::search
