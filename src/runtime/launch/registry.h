// What the program's modules have told the runtime. It is the same for all devices, and safe from many threads.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "acctune/abi.h"
#include "codegen/outline.h"
#include "runtime/caller.h"
#include "runtime/data/section.h"

namespace acctune::runtime {

/// A compute construct, outlined. It lives to the end of the program.
struct Region {
  size_t id = 0;  ///< Counts from 0 across modules.
  size_t index = 0;
  std::vector<std::string_view> modules;  ///< All that were registered when it was outlined, in that order,
  size_t home = 0;                        ///< and which of them holds it.
  ir::Construct construct = ir::Construct::Parallel;
  ir::Language language = ir::Language::C;
  codegen::Outline outline;
  std::vector<bool> live_after;                ///< By Host parameter.
  std::vector<const acctune_global*> globals;  ///< By parameter; null but for a Global.
  /// By kernel and parameter: where it reads memory that it cannot have written itself.
  std::vector<std::vector<std::optional<Position>>> first_reads;
};

struct Declaration {
  Caller caller;
  std::vector<Item> items;
  std::vector<std::vector<acctune_dimension>> dimensions;  ///< What the items point to.
};

void register_module(acctune_module& module);

/// Reads and outlines the region on first use.
const Region& region_at(acctune_site& site, size_t index);

/// The same by the module's place among those registered. For a thread whose time is not the program's.
const Region& region_in(size_t module, size_t index);

/// Of all the modules that have been registered.
std::string program_hash();

void add_declaration(const acctune_site& site, std::span<const Item> items);
size_t declaration_count();
const Declaration& declaration(size_t index);

}  // namespace acctune::runtime
