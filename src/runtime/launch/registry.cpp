#include "runtime/launch/registry.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "ir/serialise.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "runtime/diagnostics/first_reads.h"
#include "runtime/diagnostics/monitor.h"
#include "support/hash.h"

namespace acctune::runtime {
namespace {

struct Module {
  std::string_view bytes() const { return {described->ir, static_cast<size_t>(described->ir_bytes)}; }

  const ir::Module& read() {
    if (!ir) ir = ir::deserialise(bytes());
    return *ir;
  }

  const acctune_global* global(const std::string& symbol) const {
    for (const acctune_global& each : std::span(described->globals, described->global_count)) {
      if (each.symbol == symbol) return &each;
    }
    throw InternalError("the module does not describe its global " + symbol);
  }

  const acctune_module* described = nullptr;
  std::optional<ir::Module> ir;
  std::map<size_t, Region> regions;
};

struct Registry {
  std::mutex mutex;
  std::deque<Module> modules;
  size_t region_count = 0;
  std::deque<Declaration> declarations;
  std::atomic<size_t> declaration_count = 0;
};

Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

bool calls_outside(const ir::Module& module, const ir::Procedure& code, std::set<std::string>& seen) {
  return ir::any_stmt(code.body, [&](const ir::Stmt& stmt) {
    const auto* call = stmt.as<ir::Call>();
    if (call == nullptr || !seen.insert(call->callee).second) return false;
    const auto callee = std::ranges::find(module.functions, call->callee, &ir::Function::symbol);
    return callee == module.functions.end() || calls_outside(module, callee->code, seen);
  });
}

/// Reading IR is part of every start-up, so other modules are read only if the region needs them.
std::vector<Module*> modules_for(Module& home, const ir::Region& region) {
  std::vector<Module*> needed{&home};
  if (std::set<std::string> seen; calls_outside(home.read(), region.code, seen)) {
    for (Module& other : registry().modules) {
      if (&other != &home) needed.push_back(&other);
    }
  }
  return needed;
}

Region outline(Module& home, size_t index) {
  const ir::Region& source = home.read().regions.at(index);
  ir::verify(source);
  const std::vector<Module*> modules = modules_for(home, source);
  Region region{.id = registry().region_count++, .index = index, .construct = source.construct};
  std::vector<const ir::Module*> read;
  read.reserve(modules.size());
  for (Module* module : modules) read.push_back(&module->read());
  for (const Module& module : registry().modules) {
    if (&module == &home) region.home = region.modules.size();
    region.modules.push_back(module.bytes());
  }
  region.language = home.read().language;
  region.outline = codegen::outline_region(read, 0, index);
  for (const ir::Parameter& parameter : source.parameters) region.live_after.push_back(parameter.live_after);
  for (const codegen::OutlineParameter& parameter : region.outline.parameters) {
    const bool is_global = parameter.origin == codegen::Origin::Global;
    region.globals.push_back(is_global ? modules[parameter.module]->global(parameter.symbol) : nullptr);
  }
  for (const codegen::Kernel& kernel : region.outline.kernels) region.first_reads.push_back(first_reads(kernel));
  return region;
}

const Region& outlined(Module& home, size_t index) {
  const auto found = home.regions.find(index);
  return found != home.regions.end() ? found->second : home.regions.emplace(index, outline(home, index)).first->second;
}

}  // namespace

void register_module(acctune_module& module) {
  if (module.abi_version != ACCTUNE_ABI_VERSION) {
    throw UserError(fmt::format("a part of this program was built for version {} of acctune's runtime, and this is {}",
                                module.abi_version, ACCTUNE_ABI_VERSION),
                    "Rebuild it with this release of acctune.");
  }
  const std::scoped_lock lock(registry().mutex);
  if (module.state == nullptr) module.state = &registry().modules.emplace_back(Module{&module});
}

const Region& region_at(acctune_site& site, size_t index) {
  const std::atomic_ref<void*> remembered(site.state);
  if (const auto* region = static_cast<const Region*>(remembered.load(std::memory_order_acquire));
      region != nullptr && region->index == index) {
    return *region;
  }
  // A static object's constructor may reach a region before its module's has run.
  register_module(*site.module);
  const Monitor::Aside aside(&RunTimes::jit);
  const std::scoped_lock lock(registry().mutex);
  const Region& region = outlined(*static_cast<Module*>(site.module->state), index);
  remembered.store(const_cast<Region*>(&region), std::memory_order_release);
  return region;
}

const Region& region_in(size_t module, size_t index) {
  const std::scoped_lock lock(registry().mutex);
  return outlined(registry().modules.at(module), index);
}

std::string program_hash() {
  const std::scoped_lock lock(registry().mutex);
  std::string hashes;
  for (const Module& module : registry().modules) hashes += content_hash(module.bytes());
  return content_hash(hashes);
}

void add_declaration(const acctune_site& site, std::span<const Item> items) {
  const std::scoped_lock lock(registry().mutex);
  Declaration& added = registry().declarations.emplace_back(Declaration{{"declare directive", &site}});
  for (Item item : items) {
    item.flags &= ~ACCTUNE_HAS_BOUNDS;
    item.dimensions = added.dimensions.emplace_back(item.dimensions, item.dimensions + item.rank).data();
    added.items.push_back(item);
  }
  ++registry().declaration_count;
}

size_t declaration_count() { return registry().declaration_count; }

const Declaration& declaration(size_t index) {
  const std::scoped_lock lock(registry().mutex);
  return registry().declarations[index];
}

}  // namespace acctune::runtime
