#pragma once

#include <array>
#include <string>

#include "codegen/outline.h"
#include "frontend/frontend.h"
#include "ir/verify.h"
#include "support/files.h"

namespace acctune::test {

/// The first region of some C, cut into kernels.
inline codegen::Outline outline_of(const std::string& source) {
  const TemporaryFolder folder("acctune test");
  write_file(folder.path() / "region.c", source);
  const ir::Module module = frontend::translate(folder.path() / "region.c", {.resource_folder = ACCTUNE_RESOURCES,
                                                                             .include_folder = ACCTUNE_INCLUDE})
                                .module;
  codegen::Outline outline = codegen::outline_region(std::array{&module}, 0, 0);
  for (const codegen::Kernel& kernel : outline.kernels) ir::verify(kernel.region);
  return outline;
}

}  // namespace acctune::test
