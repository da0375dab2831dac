// Declaring, finding, reading and writing variables.
#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"

namespace acctune::frontend::fortran {
namespace {

bool has_defaults(const Type& type) {
  return type.record != nullptr && std::ranges::any_of(type.record->components, [](const Symbol* component) {
           return component->value || component->is_allocatable ||
                  (!component->is_pointer && has_defaults(component->type));
         });
}

}  // namespace

void Lowering::move_to(int new_line) {
  if (new_line == 0) return;
  line = new_line;
  builder.position = program.position(line);
  program.require_understood(line);
}

void Lowering::refuse(std::string_view what, std::string advice) const {
  program.fail(line, fmt::format("{} is not supported on a device", what), std::move(advice));
}

ir::Type Lowering::scalar_type(const Type& type) const {
  const ir::Type found = storage_type(type);
  if (found == ir::Type::Void) refuse(fmt::format("this use of {}", to_string(type)));
  return found;
}

ir::Expr Lowering::read(const Object& scalar) const {
  const ir::Type stored = scalar_type(scalar.type);
  if (scalar.rank() > 0) refuse("an array in this place");
  const bool is_loaded = scalar.kind == Object::Kind::Memory;
  return ir::cast(value_type(scalar.type),
                  is_loaded ? ir::at(builder.position, ir::load(stored, scalar.expr)) : scalar.expr);
}

void Lowering::write(const Object& scalar, const ir::Expr& value) {
  const ir::Expr stored = ir::cast(scalar_type(scalar.type), ir::cast(value_type(scalar.type), value));
  if (scalar.kind == Object::Kind::Value) refuse("an assignment to a loop's counter, a constant or an expression");
  if (scalar.kind == Object::Kind::Variable) {
    builder.assign(scalar.expr, stored);
  } else {
    builder.emit(ir::Store{scalar.expr, stored});
  }
}

Object Lowering::allocate(const std::string& name, Object model) {
  Object made{.kind = Object::Kind::Memory,
              .type = model.type,
              .dimensions = std::move(model.dimensions),
              .length = model.length};
  made.type.is_polymorphic = false;
  if (made.type.category == Category::Character && !made.length) refuse("an array of strings in this place");
  ir::Expr room = int64(1);
  for (Dimension& dimension : made.dimensions) {
    if (!dimension.extent)
      program.fail(line, fmt::format("the size of '{}' is not known", name), "name a section, as in a(1:n)");
    // Storage is set aside at the launch, so a length that varies gets room for the longest.
    const bool is_known =
        dimension.extent.is(ir::Op::Constant) || (inputs != nullptr && inputs->is_known(dimension.extent));
    const ir::Expr most = is_known ? ir::Expr() : dimension.most;
    dimension = {builder.snapshot(dimension.lower), builder.snapshot(dimension.extent)};
    room = room * (most ? most : dimension.extent);
  }
  pack(made);
  const int alignment = alignment_of(made.type) * (made.type.category == Category::Complex ? 2 : 1);
  made.expr =
      builder.storage({.name = name, .element = storage_type(made.type)}, room * made.element_bytes(), alignment);
  return made;
}

Object Lowering::declared(const Symbol& symbol) {
  Object made{.type = symbol.type, .is_open_ended = symbol.is_open_ended};
  if (symbol.length) made.length = builder.snapshot(at_least_zero(index(symbol.length)));
  for (const auto& [lower, upper] : symbol.bounds) {
    Dimension& dimension = made.dimensions.emplace_back(lower ? builder.snapshot(index(lower)) : int64(1));
    if (upper) dimension.extent = builder.snapshot(at_least_zero(index(upper) - dimension.lower + 1));
  }
  return made;
}

const Object& Lowering::create(const Path& path, const Object& model) {
  const std::string name = to_string(path);
  const bool is_plain =
      model.rank() == 0 && storage_type(model.type) != ir::Type::Void && !uses.addressed.contains(path);
  if (!is_plain) return objects[path] = allocate(name, model);
  return objects[path] = {Object::Kind::Variable, model.type, builder.declare({name, storage_type(model.type)})};
}

void Lowering::declare_locals(const Scope& scope) {
  std::vector<const Symbol*> locals;
  for (const auto& [name, symbol] : scope.names) {
    const bool is_result = scope.symbol != nullptr && scope.symbol->result == symbol;
    if (symbol->owner == &scope && symbol->role == Role::Variable && !symbol->is_dummy && !is_result &&
        !symbol->is_saved && symbol->common_block == nullptr && uses.named.contains(symbol))
      locals.push_back(symbol);
  }
  std::ranges::sort(locals, {}, [](const Symbol* local) { return std::tie(local->line, local->name); });
  const int outer_line = line;
  for (const Symbol* symbol : locals) {
    move_to(symbol->line);
    program.require_understood(*symbol, line);
    if (symbol->is_equivalenced) refuse("'equivalence' of a procedure's own variables");
    if (symbol->is_indirect()) {
      objects[{symbol}] = new_pointer(*symbol, nullptr);
    } else {
      const std::map<Path, Object> outer = objects;
      for (const Symbol* size : module_sizes_of(*symbol)) {
        const auto passed = sizes.find({program.linker_name(*size), size->type.kind});
        if (passed != sizes.end()) objects[{size}] = Object::of(size->type, passed->second);
      }
      const Object model = declared(*symbol);
      objects = outer;
      initialise_by_default(create({symbol}, model));
    }
  }
  move_to(outer_line);
}

void Lowering::initialise_by_default(const Object& object) {
  if (!has_defaults(object.type)) return;
  for_each(object.extents(), [&](const Indices& indices) {
    for (const Symbol* part : object.type.record->components) {
      if (part->role != Role::Variable) continue;
      const Object member = component(object.element(indices), *part);
      if (part->is_indirect()) {
        builder.emit(ir::Store{member.descriptor, null_pointer()});
      } else if (part->value) {
        copy(member, evaluate(part->value));
      } else {
        initialise_by_default(member);
      }
    }
  });
}

Object Lowering::variable(const Path& path) {
  if (const auto found = objects.find(path); found != objects.end()) return found->second;
  const Symbol& symbol = *path.back();
  program.require_understood(symbol, line);
  if (path.size() > 1) {
    const auto is_prefix = [&](const auto& entry) { return starts_with(path, entry.first); };
    const bool is_input =
        inputs != nullptr && path[0]->role != Role::Constant && std::ranges::none_of(objects, is_prefix);
    if (is_input && inputs->is_passed_alone(path)) return inputs->variable(path);
    return component(variable({path.begin(), path.end() - 1}), symbol);
  }
  if (symbol.role == Role::Constant) return constant(symbol);
  if (symbol.role != Role::Variable && symbol.role != Role::Association)
    refuse(fmt::format("this use of '{}'", symbol.name));
  if (symbol.shape == Shape::AssumedRank) refuse("an array of assumed rank");
  if (inputs != nullptr && inputs->is_outside(symbol)) return inputs->variable(path);
  if (!is_global(symbol)) {
    if (symbol.value && !symbol.is_indirect() && !uses.may_change(path)) return constant(symbol);
    refuse(fmt::format("the saved variable '{}'", symbol.name),
           "a variable with an initial value is saved too: assign the value instead");
  }
  if (symbol.type.category == Category::Character && !symbol.length) refuse("a string of deferred length");
  const ir::Expr address = device.require_variable(symbol);
  if (symbol.is_indirect()) return Object::described(symbol, address);
  Object made = declared(symbol);
  made.kind = Object::Kind::Memory;
  made.expr = address;
  pack(made);
  return made;
}

Object Lowering::component(const Object& record, const Symbol& symbol) {
  if (record.rank() > 0) {
    Object made = Object::computed(symbol.type, record.extents(), [=, this, &symbol](const Indices& indices) {
      return component(record.element(indices), symbol);
    });
    if (symbol.length) made.length = index(symbol.length);
    return made;
  }
  if (record.type.record == nullptr || record.type.record->has_length_parameters)
    refuse("a type with length parameters");
  if (symbol.role != Role::Variable) refuse("a procedure pointer");
  if (symbol.type.category == Category::Character && !symbol.length) refuse("a string of deferred length");
  const ir::Expr address = ir::member(record.expr, offset_of(*record.type.record, symbol), symbol.name);
  if (symbol.is_indirect()) return Object::described(symbol, address);
  Object made = declared(symbol);
  made.kind = Object::Kind::Memory;
  made.expr = address;
  pack(made);
  return made;
}

Object Lowering::new_pointer(const Symbol& pointer, const Object* target) {
  if (pointer.type.category == Category::Character && !constant_of(pointer.length))
    refuse("a pointer to a string of unknown length");
  const ir::Expr storage =
      builder.storage({.name = pointer.name}, int64(descriptor::bytes(pointer.rank())), sizeof(void*));
  if (target != nullptr) {
    aim(storage, *target);
  } else {
    builder.emit(ir::Store{storage, null_pointer()});
  }
  return Object::described(pointer, storage);
}

void Lowering::aim(const ir::Expr& descriptor, const Object& target) {
  if (target.kind != Object::Kind::Memory) refuse("this target of a pointer");
  // The target may be described by the very words that are written.
  std::vector<std::pair<std::int64_t, ir::Expr>> words = {{0, target.expr}};
  ir::Expr offset = int64(0);
  for (int dimension = 0; dimension < target.rank(); ++dimension) {
    const auto& [lower, extent, bytes, most] = target.dimensions[dimension];
    const ir::Expr stride = bytes / target.element_bytes();
    offset = offset - lower * stride;
    words.insert(words.end(), {{descriptor::stride(dimension), stride},
                               {descriptor::lower(dimension), lower},
                               {descriptor::upper(dimension), lower + extent - 1}});
  }
  if (target.rank() > 0)
    words.insert(words.end(), {{descriptor::kOffset, offset}, {descriptor::kSpan, target.element_bytes()}});
  for (auto& [place, word] : words) word = builder.snapshot(word);
  for (const auto& [place, word] : words) builder.emit(ir::Store{ir::member(descriptor, place), word});
}

}  // namespace acctune::frontend::fortran
