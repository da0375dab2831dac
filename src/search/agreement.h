#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/settings.h"
#include "support/process.h"

namespace acctune::search {

/// What runs of the untuned program printed and ended with, against which a tuned run is judged.
class ExpectedOutcome {
 public:
  /// `sources` are the names of the program's source files.
  ExpectedOutcome(Tolerance tolerance, std::vector<std::string> sources)
      : tolerance_(tolerance), sources_(std::move(sources)) {}

  /// Throws UserError if it ended otherwise than the first.
  void add(const Outcome& untuned);
  size_t runs() const { return outputs_.size(); }

  struct Judgement {
    std::optional<std::string> difference;
    size_t compared_words = 0;
    std::vector<std::string> masked;  ///< Sentences on what was left out.
  };
  Judgement judge(const Outcome& tuned) const;

 private:
  std::string own_errors(const Outcome& outcome) const;

  Tolerance tolerance_;
  std::vector<std::string> sources_;
  Outcome first_;
  std::vector<std::string> outputs_;
  std::vector<std::string> errors_;
};

}  // namespace acctune::search
