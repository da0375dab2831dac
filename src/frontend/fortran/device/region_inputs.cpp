#include "frontend/fortran/device/region_inputs.h"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/items.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using ir::Passing;

/// Whether the clause on `named` also decides where `path` is: no pointer or allocatable lies between them.
bool covers(const Path& named, const Path& path) {
  return !named.empty() && starts_with(path, named) &&
         std::none_of(path.begin() + std::ssize(named), path.end(),
                      [](const Symbol* part) { return part->is_indirect(); });
}

/// Whether the region shows that an array declared as x(1) is longer, or passes it to a procedure that may.
bool may_pass_declared_end(const Construct& construct, const Symbol& array) {
  if (!array.is_open_ended) return false;
  const auto is_array = [&](const Expr& expr) { return expr.op == Op::Name && expr.symbol == &array; };
  const auto is_first = [](const Expr& subscript) {
    return subscript.op == Op::Triplet ? !subscript[1] : constant_of(subscript) == 1;
  };
  bool found = false;
  const auto look = [&](const Expr& part) {
    if (part.op == Op::Subscripted && is_array(part[0])) found = found || !is_first(part.operands.back());
    if (part.op != Op::Call) return;
    // An internal procedure or a statement function sees it without being given it.
    found = found || (encloses(array.owner, part.symbol->owner) && !part.symbol->is_external);
    for (const Expr& actual : part.operands) found = found || root_of(actual) == &array;
  };
  walk(construct.body(), [&](const Stmt& stmt) { for_each_expr(stmt, [&](const Expr& expr) { walk(expr, look); }); });
  return found;
}

}  // namespace

RegionInputs::RegionInputs(Lowering& lowering, const Construct& construct, HostValues& values, Strides strides)
    : RegionParameters(lowering.builder, lowering.program.statement(construct.line).begin),
      lowering_(lowering),
      program_(lowering.program),
      uses_(lowering.uses),
      construct_(construct),
      values_(values),
      strides_(strides) {
  launch.items = host_items(program_, construct, values);
}

bool RegionInputs::is_outside(const Symbol& variable) const {
  return is_global(variable) || encloses(variable.owner, construct_.scope);
}

bool RegionInputs::is_in_host_data(const Path& path) const {
  for (const Construct* around = construct_.parent; around != nullptr; around = around->parent) {
    const auto names = [&](const Item& item) { return item.kind() == ClauseKind::UseDevice && item.path == path; };
    if (std::ranges::any_of(around->items, names)) return true;
  }
  return false;
}

/// Under host_data a variable's name leads to the device, but a component's still leads to the host in a region.
bool RegionInputs::has_device_address(const Path& path) const {
  if (is_in_host_data(path)) return path.size() == 1;
  const Item* clause = data_clause(path);
  return clause != nullptr && (clause->kind() == ClauseKind::Deviceptr || clause->kind() == ClauseKind::UseDevice);
}

Designator RegionInputs::designate(const Path& path) {
  Designator designator = program_.designate(path, construct_.scope, lowering_.line);
  if (!is_in_host_data({path[0]})) return designator;
  Symbol& pointer = host_data_pointers_.try_emplace(path[0], *path[0]).first->second;
  pointer.is_allocatable = pointer.is_optional = false;
  pointer.is_pointer = pointer.is_contiguous = true;
  designator[0].symbol = &pointer;
  return designator;
}

bool RegionInputs::is_passed_alone(const Path& path) const {
  if (path.back()->role != Role::Variable) return false;
  if (uses_.repointed.contains(path)) return false;
  // What an allocatable or a pointer leads to is found in the present table, whether or not its record is there.
  if (path.back()->is_indirect()) return true;
  for (Path record = path; record.size() > 1;) {
    record.pop_back();
    if (uses_.whole.contains(record) || is_reduced(record) || is_first_private(record)) return false;
  }
  return true;
}

const Item* RegionInputs::data_clause(const Path& path) const {
  for (const Construct* around = &construct_; around != nullptr; around = around->parent) {
    for (const Item& item : around->items)
      if (covers(item.path, path) && says_where_data_is(item.kind())) return &item;
  }
  return nullptr;
}

bool RegionInputs::is_first_private(const Path& path) const {
  return std::ranges::any_of(
      construct_.items, [&](const Item& item) { return item.path == path && item.kind() == ClauseKind::Firstprivate; });
}

bool RegionInputs::is_live_after(const Path& path) const {
  return path.size() > 1 || escapes(program_, *construct_.unit, *path[0]) ||
         is_read_after(program_, construct_, *path[0]);
}

/// Whether a reduction's result is for the host. One on an inner loop may only be a temporary of the outer loop.
bool RegionInputs::is_reduced(const Path& path) const {
  const auto reduces = [&](const Item& item) { return item.kind() == ClauseKind::Reduction && item.path == path; };
  bool found = false;
  walk(*construct_.stmt, [&](const Stmt& stmt) {
    const auto is_local = [&](const Locality& local) {
      return !local.kind.starts_with("local") && Path{local.outside} == path;
    };
    const Construct* inner = stmt.construct;
    if (inner != nullptr ? std::ranges::none_of(inner->items, reduces) : std::ranges::none_of(stmt.locality, is_local))
      return;
    const bool is_outermost = inner == &construct_ || (inner != nullptr && inner->parent == &construct_ &&
                                                       !directive::is_loop(construct_.kind()));
    found = found || is_outermost || (inner != nullptr && inner->directive.has(ClauseKind::Gang)) ||
            (is_read_on_entry(program_, construct_.body(), *path[0]) && is_live_after(path));
  });
  return found;
}

std::string_view RegionInputs::default_clause() const {
  for (const Construct* around = &construct_; around != nullptr; around = around->parent)
    if (const directive::Clause* clause = around->directive.find(ClauseKind::Default))
      return clause->arguments[0].value.text;
  return {};
}

int RegionInputs::own_item(const Item* clause, const Path& path) const {
  return clause != nullptr && clause->construct == &construct_ && clause->path == path ? item_of(*clause->variable)
                                                                                       : -1;
}

Object RegionInputs::variable(const Path& path) {
  if (const auto found = objects_.find(path); found != objects_.end()) return found->second;
  const bool has_clause = data_clause(path) != nullptr || data_clause({path[0]}) != nullptr || is_reduced(path) ||
                          is_first_private(path) || program_.is_declared(*path[0]);
  if (!has_clause && default_clause() == "none")
    program_.fail(lowering_.line,
                  fmt::format("'{}' is in no data clause, and default(none) is in force", to_string(path)));

  Object object;
  ir::Block setup = lowering_.builder.collect([&] {
    lowering_.builder.position = program_.position(construct_.line);
    object = is_plain_scalar(*path.back()) ? scalar(path) : in_memory(path);
    if (const std::string is_there = values_.is_there(designate(path));
        !is_there.empty() && uses_.asked_for.contains(path))
      object.is_there = ir::cast(ir::Type::Bool, number(to_string(path) + "_is_there", is_there));
    if (path.back()->is_pointer && uses_.repointed.contains(path))
      object = lowering_.new_pointer(*path.back(), &object);
  });
  std::ranges::move(setup, std::back_inserter(prologue));
  return objects_[path] = object;
}

ir::Expr RegionInputs::number(const std::string& name, const std::string& text) {
  if (text.empty()) return {};
  std::int64_t known = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), known).ec == std::errc()) return int64(known);
  return pass({name, ir::Type::Int64}, Passing::Value, {.address = text, .is_computed = true});
}

Object RegionInputs::model_of(const Path& path) {
  const Symbol& symbol = *path.back();
  if (symbol.type.category == Category::None) lowering_.refuse(fmt::format("the type of '{}'", symbol.name));
  Object model{.type = symbol.type, .is_open_ended = symbol.is_open_ended};
  if (is_plain_scalar(symbol)) return model;
  const HostShape shape = values_.shape(designate(path));
  const std::string name = to_string(path);
  if (symbol.type.category == Category::Character) model.length = number(name + "_length", shape.element_bytes);
  for (size_t dimension = 0; dimension < shape.lower.size(); ++dimension) {
    model.dimensions.push_back({number(fmt::format("{}_lower{}", name, dimension + 1), shape.lower[dimension]),
                                number(fmt::format("{}_extent{}", name, dimension + 1), shape.extent[dimension])});
  }
  return model;
}

Object RegionInputs::array_at(const Path& path, Passing passing, int item, bool must_be_present) {
  const HostData data = values_.data(designate(path));
  const std::string name = to_string(path);
  HostArgument argument{.address = data.base, .item = item, .must_be_present = must_be_present};
  Object object = model_of(path);
  object.kind = Object::Kind::Memory;
  object.expr = pass({name, ir::Type::Pointer, storage_type(object.type)}, passing, std::move(argument));
  pack(object);
  if (data.is_contiguous.empty()) return object;
  if (strides_ == Strides::Contiguous && !object.type.is_polymorphic) {
    assumptions.push_back(data.is_contiguous);
    return object;
  }
  for (size_t dimension = 0; dimension < data.stride.size(); ++dimension)
    object.dimensions[dimension].stride =
        number(fmt::format("{}_stride{}", name, dimension + 1), data.stride[dimension]);
  return object;
}

Object RegionInputs::in_memory(const Path& path) {
  const Item* clause = data_clause(path);
  if (has_device_address(path)) return array_at(path, Passing::DevicePointer, -1);
  const Symbol& symbol = *path.back();
  const bool must_be_present =
      clause == nullptr && default_clause() == "present" && !is_plain_scalar(symbol) && !is_reduced(path);
  int item = own_item(clause, path);
  // A declare directive on an allocatable maps it when it is allocated, which a host-only file may have done.
  const bool is_mapped = clause != nullptr && !clause->construct->directive.has(ClauseKind::If) &&
                         clause->kind() != ClauseKind::Link && clause->kind() != ClauseKind::NoCreate &&
                         clause->construct->stmt != nullptr;
  if (item < 0 && !is_mapped && symbol.shape != Shape::AssumedSize && !may_pass_declared_end(construct_, symbol)) {
    const bool is_optional = clause != nullptr && clause->kind() == ClauseKind::NoCreate;
    const char* action = must_be_present ? "PRESENT" : "COPY";
    HostItem whole = whole_item(program_, designate(path), is_optional ? "NO_CREATE" : action, values_);
    const size_t said = notes.size();
    item = imply(std::move(whole), !uses_.may_change(path) && !is_reduced(path));
    if (clause != nullptr || program_.is_declared(*path[0])) notes.resize(said);
  }
  return array_at(path, Passing::Array, item, must_be_present);
}

Object RegionInputs::scalar(const Path& path) {
  if (is_first_private(path)) return first_private(path);
  const Symbol& root = *path[0];
  const bool is_changed = uses_.may_change(path);
  const bool is_expression = root.role == Role::Association && root_of(root.value) == nullptr;
  if (!is_expression &&
      is_shared({.is_in_clause = data_clause(path) != nullptr || is_reduced(path) || program_.is_declared(root),
                 .is_member = path.size() > 1,
                 .is_in_kernels = construct_.is_kernels(),
                 .is_changed = is_changed,
                 .may_be_present = escapes(program_, *construct_.unit, root)}))
    return shared_scalar(path);
  if (is_changed && is_read_after(program_, construct_, root, /*on_host=*/true))
    program_.warn(unseen_assignment(root.name));
  return first_private(path);
}

/// An absent scalar has no address, and the runtime copies a value from each.
std::string RegionInputs::scalar_address(const Path& path) {
  const Designator designator = designate(path);
  const std::string address = values_.data(designator).base;
  return guards_of(designator).empty() ? address : fmt::format("({0} ? {0} : (long)acctune_nothing)", address);
}

Object RegionInputs::first_private(const Path& path) {
  if (uses_.may_change(path) && is_live_after(path))
    launch.saved.push_back(whole_item(program_, designate(path), "FIRSTPRIVATE", values_));
  const Type& type = path.back()->type;
  const ir::Expr value = pass({to_string(path), storage_type(type)}, Passing::Value, {scalar_address(path)});
  if (!uses_.addressed.contains(path)) return {Object::Kind::Variable, type, value};
  return Object::in_memory(type, lowering_.builder.spill(value, to_string(path)));
}

Object RegionInputs::shared_scalar(const Path& path) {
  const Symbol& root = *path[0];
  const Item* clause = data_clause(path);
  const bool is_changed = uses_.may_change(path) || is_reduced(path);
  // A kernel keeps a shared scalar in a register, where routines, pointers and other names could not see it.
  const bool routines_may_share = uses_.calls && is_global(root) && (is_changed || uses_.callees_may_change(root));
  const bool has_other_names =
      root.is_equivalenced || ((root.is_target || root.role == Role::Association) && is_changed);
  if (uses_.addressed.contains(path) || has_device_address(path) ||
      ((routines_may_share || has_other_names) && !is_reduced(path)))
    return in_memory(path);

  const bool live_after = is_live_after(path);
  const std::string address = scalar_address(path);
  int item = own_item(clause, path);
  if (item < 0) {
    const size_t said = notes.size();
    item = imply(implicit_item("COPY", to_string(path), address, std::to_string(size_of(path.back()->type))),
                 !is_changed || !live_after);
    if (clause != nullptr || program_.is_declared(root)) notes.resize(said);
  }
  launch.items[item].flags.emplace_back("SCALAR");
  return {Object::Kind::Variable, path.back()->type,
          pass({to_string(path), storage_type(path.back()->type)}, Passing::SharedScalar, {address, item}, live_after)};
}

ir::Expr RegionInputs::size(const Construct& directive, const Factors& factors) {
  std::string product;
  std::optional<std::int64_t> known = 1;
  for (const directive::Text* factor : factors) {
    const Expr& typed = directive.operand(*factor);
    if (typed.type.category != Category::Integer || typed.rank > 0)
      throw UserError(program_.position(directive.line, factor->offset),
                      fmt::format("the size '{}' is not an integer", factor->text));
    bool is_for_host = true;
    walk(typed, [&](const Expr& part) {
      const bool is_variable = part.op == Op::Name && part.symbol->role != Role::Constant;
      is_for_host =
          is_for_host && (!is_variable || (is_outside(*part.symbol) &&
                                           (&directive == &construct_ || !lowering_.objects.contains({part.symbol}))));
    });
    if (!is_for_host) {
      program_.warn(
          directive.line,
          fmt::format("the size '{}' is ignored, since it is not known when the region starts", factor->text));
      return {};
    }
    const std::optional<std::int64_t> number = constant_of(typed);
    known = known && number ? std::optional(*known * *number) : std::nullopt;
    product += fmt::format("{}({})", product.empty() ? "" : " * ",
                           number ? std::to_string(*number) : values_.integer(factor->text));
  }
  return known ? int64(*known) : number("size", product);
}

bool RegionInputs::is_known(const ir::Expr& value) const {
  ir::VariableSet variables;
  ir::collect_variables(value, variables);
  for (const ir::Parameter& parameter : parameters) variables.erase(parameter.variable);
  return variables.empty() && !ir::contains(value, ir::Op::Load);
}

ir::Expr RegionInputs::module_size(const ModuleSize& size) {
  const auto& [name, kind] = size;
  for (const Symbol* named : uses_.named)
    if (is_global(*named) && program_.linker_name(*named) == name) return lowering_.read(lowering_.variable({named}));
  lowering_.device.require_size(size);
  return pass({name, storage_type({Category::Integer, kind})}, Passing::SharedScalar, {static_address(name, 0)});
}

std::string RegionInputs::on_host(const ir::Expr& value) const {
  if (const auto known = ir::as_integer(value)) return std::to_string(*known);
  const auto parameter = std::ranges::find(parameters, value->variable, &ir::Parameter::variable);
  if (!value.is(ir::Op::Variable) || parameter == parameters.end()) return {};
  const HostArgument& argument = launch.arguments[parameter - parameters.begin()];
  return argument.is_computed ? argument.address : "";
}

void RegionInputs::require_same_shape(const Path& path, const Object& target, const Object& source) {
  std::vector<std::string> differences;
  if (objects_.contains(path) && !lowering_.objects.contains(path))
    differences.push_back('!' + values_.is_there(designate(path)));
  for (int dimension = 0; dimension < source.rank(); ++dimension) {
    const std::string have = on_host(target.dimensions[dimension].extent);
    const std::string want = on_host(source.dimensions[dimension].extent);
    if (!have.empty() && !want.empty() && have != want) differences.push_back(fmt::format("{} != {}", have, want));
  }
  if (differences.empty()) return;
  obstacles.emplace_back(fmt::to_string(fmt::join(differences, " || ")),
                         fmt::format("the assignment at line {} would allocate '{}', which a device cannot do",
                                     program_.position(lowering_.line).line, to_string(path)));
}

Object RegionInputs::private_copy(const Item& item) {
  HostItem data = host_item(program_, item, "FIRSTPRIVATE", values_);
  return array_at(item.path, Passing::PrivateCopy, add_item(std::move(data)));
}

void RegionInputs::protect(const Item& item) {
  const bool is_pointer = item.symbol().is_pointer && uses_.repointed.contains(item.path);
  if (!is_pointer && uses_.may_change(item.path) && item.designator[0].symbol->intent != Intent::In &&
      (!is_plain_scalar(item.symbol()) || is_live_after(item.path)))
    launch.saved.push_back(host_item(program_, item, "FIRSTPRIVATE", values_));
}

}  // namespace acctune::frontend::fortran
