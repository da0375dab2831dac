#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/observed.h"
#include "search/settings.h"

namespace acctune::search {

/// What runs of the untuned program printed, wrote and ended with, against which a tuned run is judged.
class ExpectedOutcome {
 public:
  /// `sources` are the names of the program's source files.
  ExpectedOutcome(Tolerance tolerance, std::vector<std::string> sources)
      : tolerance_(tolerance), sources_(std::move(sources)) {}

  /// Throws UserError if it ended otherwise than the first, or left no file of a name that is compared.
  void add(const Observed& untuned);
  size_t runs() const { return outputs_.size(); }

  struct Judgement {
    std::optional<std::string> difference;
    size_t compared_words = 0;
    std::vector<std::string> masked;  ///< Sentences on what was left out.
  };
  Judgement judge(const Observed& tuned) const;

 private:
  std::string own_errors(const Outcome& outcome) const;

  Tolerance tolerance_;
  std::vector<std::string> sources_;
  Outcome first_;
  std::vector<std::string> outputs_;
  std::vector<std::string> errors_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace acctune::search
