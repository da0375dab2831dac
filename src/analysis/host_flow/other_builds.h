// A patch stays in the source, where a build with other macros meets it too. This is what is known of such builds.
#pragma once

#include "analysis/host_flow/host_analysis.h"

namespace acctune::analysis {

class OtherBuilds {
 public:
  explicit OtherBuilds(const HostAnalysis& analysis);

  /// All that text which is not compiled may reach, anywhere in the program.
  const Objects& named() const { return named_; }
  /// Such text in the statements or their callees that may reach the objects, or may jump out of the statements.
  std::optional<Obstacle> unseen_use(InstanceId root, std::span<const host::Step> steps, const Objects& objects) const;
  /// Whether the statements or their callees hold text that only some builds compile.
  bool varies(InstanceId root, std::span<const host::Step> steps) const;

 private:
  struct Text {
    InstanceId instance = host::kNone;
    const host::Variant* variant = nullptr;
    Objects named;
  };

  bool is_during(const Text& text, InstanceId root, std::span<const host::Step> steps) const;

  const HostAnalysis& analysis_;
  std::vector<Text> texts_;
  Objects named_;
};

/// A preprocessor conditional that holds just one of the two places, so that only one of a pair of directives there
/// would be compiled. Braces must pair up even in a build with no OpenACC.
std::optional<Obstacle> conditional_between(const host::Function& function, const Position& begin, const Position& end,
                                            bool with_braces = false);

/// In one file, both ends included.
bool lies_between(const Position& position, const Position& begin, const Position& end);

}  // namespace acctune::analysis
