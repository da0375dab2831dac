#pragma once

#include <span>
#include <string>
#include <vector>

#include "codegen/generate.h"
#include "codegen/outline.h"
#include "codegen/scheduling.h"
#include "runtime/capture/profile.h"

namespace acctune::search {

std::vector<ir::Module> modules_of(const runtime::Profile& profile);

/// Such as "jacobi.c:16".
std::string place_of(const runtime::LaunchGroup& group);

/// One captured launch, with its kernel: what a search finds a schedule for. It refers to the profile.
class Problem {
 public:
  /// The group must have a capture.
  Problem(std::span<const ir::Module> modules, const runtime::Profile& profile, size_t group);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const runtime::LaunchGroup& group() const { return group_; }
  const codegen::Kernel& kernel() const { return outline_.kernels.at(group_.id.kernel.index); }
  const codegen::Situation& situation() const { return situation_; }
  const database::Key& key() const { return key_; }
  size_t index() const { return index_; }  ///< Among the profile's groups.
  bool is_on_gpu() const { return situation_.target.kind == codegen::TargetKind::Cuda; }

  codegen::KernelCode generate(const ir::Schedule& schedule, const codegen::CodeOptions& options = {}) const;

  /// Whether it has anything for fast math to approximate.
  bool can_approximate() const;

  /// A rough count of the times that innermost loop bodies run in the launch.
  double iterations() const;

 private:
  size_t index_;
  const runtime::LaunchGroup& group_;
  codegen::Outline outline_;
  codegen::Situation situation_;
  database::Key key_;
};

}  // namespace acctune::search
