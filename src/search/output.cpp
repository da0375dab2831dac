#include "search/output.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "support/text.h"

namespace acctune::search {
namespace {

struct Token {
  std::string_view text;
  std::optional<double> number;
  double last_digit = 1;  ///< What one in the last printed place is worth.
  bool is_real = false;
};

using Tokens = std::vector<Token>;
using Lines = std::vector<std::string_view>;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_space(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

bool starts_with_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('.')) text.remove_prefix(1);
  return !text.empty() && is_digit(text.front());
}

Token leading_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  Token token{text.substr(0, end - text.data())};
  if (error != std::errc{}) return token;
  const std::string_view digits = token.text.substr(0, token.text.find_first_of("eE"));
  const size_t point = digits.find('.');
  const double decimals = point == std::string_view::npos ? 0 : static_cast<double>(digits.size() - point - 1);
  const double exponent =
      digits == token.text ? 0 : std::strtod(std::string(token.text.substr(digits.size() + 1)).c_str(), nullptr);
  return {token.text, value, std::pow(10, exponent - decimals), decimals > 0 || digits != token.text};
}

/// Numbers, and the runs of other text between them and between spaces.
Tokens tokens_of(std::string_view line) {
  Tokens tokens;
  while (!line.empty()) {
    if (is_space(line.front())) {
      line.remove_prefix(1);
      continue;
    }
    size_t length = 0;
    while (length < line.size() && !is_space(line[length]) && !starts_with_number(line.substr(length))) ++length;
    tokens.push_back(length == 0 ? leading_number(line) : Token{line.substr(0, length)});
    line.remove_prefix(tokens.back().text.size());
  }
  return tokens;
}

Lines lines_of(std::string_view text) {
  Lines lines;
  for (size_t begin = 0; begin < text.size(); begin += lines.back().size() + 1) {
    lines.push_back(text.substr(begin, text.find('\n', begin) - begin));
  }
  return lines;
}

bool agree(const Token& want, const Token& got, Tolerance tolerance) {
  if (want.text == got.text) return true;
  if (!want.number || !got.number || !(want.is_real || got.is_real)) return false;
  // The half is room for the rounding of the decimal digits themselves.
  const double allowed = std::max({1.5 * std::min(want.last_digit, got.last_digit), tolerance.absolute,
                                   tolerance.relative * std::abs(*want.number)});
  return std::abs(*want.number - *got.number) <= allowed;
}

bool is_unit_of_time_or_speed(std::string_view text) {
  constexpr std::array<std::string_view, 10> kUnits = {"s",    "ms",   "us",   "ns", "sec",
                                                       "secs", "msec", "usec", "µs", "milliseconds"};
  const std::string word = lower_case(text.substr(0, text.find_first_of(".,;)]")));
  return std::ranges::count(kUnits, word) > 0 || word.starts_with("second") || word.ends_with("b/s") ||
         word.find("flop") != std::string::npos;
}

bool names_time_or_speed(std::string_view text) {
  constexpr std::array<std::string_view, 8> kWords = {"time", "elapsed", "took",      "second",
                                                      "flop", "mop/s",   "bandwidth", "throughput"};
  const std::string word = lower_case(text);
  return std::ranges::any_of(kWords, [&](std::string_view part) { return word.find(part) != std::string::npos; });
}

/// A number before a unit, as in "12 ms", or a real one just after a label, as in "Time in seconds = 0.01".
bool looks_like_timer(const Tokens& tokens, size_t at) {
  if (!tokens[at].number) return false;
  if (at + 1 < tokens.size() && is_unit_of_time_or_speed(tokens[at + 1].text)) return true;
  constexpr size_t kLongestLabel = 4;
  for (size_t back = 1; tokens[at].is_real && back <= std::min(at, kLongestLabel) && !tokens[at - back].number;
       ++back) {
    if (names_time_or_speed(tokens[at - back].text)) return true;
  }
  return false;
}

class Comparison {
 public:
  Comparison(std::span<const std::string> untuned, std::string_view tuned, Tolerance tolerance)
      : tuned_(lines_of(tuned)), tolerance_(tolerance) {
    for (const std::string& output : untuned) untuned_.push_back(lines_of(output));
  }

  OutputComparison run() {
    const size_t count = untuned_.front().size();
    if (std::ranges::any_of(untuned_, [&](const Lines& lines) { return lines.size() != count; })) {
      compare_ends();
      return result_;
    }
    for (size_t line = 0; line < std::min(count, tuned_.size()); ++line) compare_line({line, false});
    if (tuned_.size() != count) differ(fmt::format("it has {} lines instead of {}", tuned_.size(), count));
    return result_;
  }

 private:
  /// A line, counted from the first or back from the last.
  struct Place {
    size_t index;
    bool from_end;

    size_t in(const Lines& lines) const { return from_end ? lines.size() - 1 - index : index; }
  };

  /// The untuned runs print different numbers of lines, so only those that all begin or end with can be matched.
  void compare_ends() {
    size_t left = std::ranges::min(untuned_, {}, &Lines::size).size();
    for (const bool from_end : {false, true}) {
      for (Place place{0, from_end}; left > 0 && is_steady(place); ++place.index, --left) {
        if (place.index == tuned_.size()) {
          differ("it lacks lines that every untuned run printed");
          return;
        }
        compare_line(place);
      }
    }
    mask(0);
  }

  bool is_steady(Place place) const {
    const std::string_view first = untuned_.front()[place.in(untuned_.front())];
    return std::ranges::all_of(untuned_, [&](const Lines& lines) { return lines[place.in(lines)] == first; });
  }

  void compare_line(Place place) {
    std::vector<Tokens> wanted;
    wanted.reserve(untuned_.size());
    for (const Lines& lines : untuned_) wanted.push_back(tokens_of(lines[place.in(lines)]));
    const Tokens& want = wanted.front();
    const size_t number = place.in(tuned_) + 1;
    if (std::ranges::any_of(wanted, [&](const Tokens& tokens) { return tokens.size() != want.size(); })) {
      mask(number);
      return;
    }
    const Tokens got = tokens_of(tuned_[number - 1]);
    bool is_equal = got.size() == want.size();
    bool is_masked = false;
    for (size_t at = 0; is_equal && at < want.size(); ++at) {
      const bool agrees = agree(want[at], got[at], tolerance_);
      if (varies(wanted, at) || (!agrees && got[at].number && looks_like_timer(want, at))) {
        is_masked = true;
      } else {
        is_equal = agrees;
        ++result_.compared;
      }
    }
    if (is_masked) mask(number);
    if (!is_equal) {
      differ(fmt::format("line {} is '{:.100}' instead of '{:.100}'", number, tuned_[number - 1],
                         untuned_.front()[place.in(untuned_.front())]));
    }
  }

  static bool varies(const std::vector<Tokens>& wanted, size_t at) {
    return std::ranges::any_of(wanted, [&](const Tokens& run) { return run[at].text != wanted.front()[at].text; });
  }

  void mask(size_t line) {
    if (result_.masked++ == 0) result_.first_masked_line = line;
  }

  void differ(std::string difference) {
    if (!result_.difference) result_.difference = std::move(difference);
  }

  std::vector<Lines> untuned_;
  Lines tuned_;
  Tolerance tolerance_;
  OutputComparison result_;
};

}  // namespace

OutputComparison compare_output(std::span<const std::string> untuned, std::string_view tuned, Tolerance tolerance) {
  return Comparison(untuned, tuned, tolerance).run();
}

}  // namespace acctune::search
