#include "search/agreement.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "search/output.h"
#include "search/program.h"

namespace acctune::search {
namespace {

/// Brings the lines of several processes into one order. Real numbers may differ, so they do not count in that.
std::string in_fixed_order(const std::string& text) {
  std::multimap<std::string, std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    std::string key;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word.find('.') == std::string::npos || word.find_first_of("0123456789") == std::string::npos)
        key += word + ' ';
    }
    lines.emplace(key, line);
  }
  std::string ordered;
  for (const auto& [key, line] : lines) ordered.append(line).push_back('\n');
  return ordered;
}

std::string ordered(const Observed& run, const std::string& text) {
  return run.is_interleaved ? in_fixed_order(text) : text;
}

/// One that is not text has no numbers to allow a tolerance for.
OutputComparison compare_file(std::span<const std::string> untuned, const std::optional<std::string>& tuned,
                              Tolerance tolerance) {
  if (!tuned) return {.difference = "there is nothing: the file is missing"};
  const std::string& first = untuned.front();
  if (first.find('\0') == std::string::npos) return compare_output(untuned, *tuned, tolerance);
  OutputComparison comparison{.compared = 1};
  const auto is_steady = [&](size_t at) {
    return std::ranges::all_of(untuned,
                               [&](const std::string& other) { return at < other.size() && other[at] == first[at]; });
  };
  if (tuned->size() != first.size())
    comparison.difference = fmt::format("there are {} bytes instead of {}", tuned->size(), first.size());
  for (size_t at = 0; at < first.size() && !comparison.difference; ++at) {
    if ((*tuned)[at] == first[at]) continue;
    if (is_steady(at)) comparison.difference = fmt::format("byte {} differs", at);
    comparison.masked = comparison.first_masked_line = 1;
  }
  return comparison;
}

}  // namespace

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

void ExpectedOutcome::add(const Observed& untuned) {
  if (outputs_.empty()) first_ = {.exit_status = untuned.exit_status};
  require_steady(first_, untuned);
  outputs_.push_back(ordered(untuned, untuned.output));
  errors_.push_back(ordered(untuned, own_errors(untuned)));
  for (const auto& [name, bytes] : untuned.files) {
    if (!bytes) throw UserError(fmt::format("the untuned program did not write {}, which check.files names", name));
    files_[name].push_back(*bytes);
  }
}

ExpectedOutcome::Judgement ExpectedOutcome::judge(const Observed& tuned) const {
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
  add_stream("standard output", compare_output(outputs_, ordered(tuned, tuned.output), tolerance_));
  add_stream("standard error", compare_output(errors_, ordered(tuned, own_errors(tuned)), tolerance_));
  for (const auto& [name, bytes] : tuned.files) add_stream(name, compare_file(files_.at(name), bytes, tolerance_));
  return judgement;
}

}  // namespace acctune::search
