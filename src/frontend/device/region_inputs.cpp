#include "frontend/device/region_inputs.h"

#include "frontend/device/host_object.h"
#include "frontend/device/lowering.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;
using ir::Passing;

bool gives_device_address(const Item* clause) {
  return clause != nullptr && (clause->kind() == ClauseKind::Deviceptr || clause->kind() == ClauseKind::UseDevice);
}

bool holds_vector(QualType type) {
  const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return record != nullptr && (is_std_vector(type) || std::ranges::any_of(parts_of(record), holds_vector, &Part::type));
}

/// Whether `body` uses a record that holds the member as a whole, as in `f(&s)`, `s = t` or `s.method()`.
bool uses_whole_record(const Stmt* body, const DataPath& path) {
  const auto is_enclosing = [&](const Stmt* node) {
    if (!isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node)) return false;
    const std::optional<DataPath> outer = path_of(cast<Expr>(node));
    return outer && outer->root == path.root && outer->members.size() < path.members.size() &&
           std::equal(outer->members.begin(), outer->members.end(), path.members.begin());
  };
  int uses = 0;
  for_each_node(body, [&](const Stmt* node) {
    if (is_enclosing(node)) ++uses;
    const auto* member = dyn_cast<MemberExpr>(node);
    if (member != nullptr && isa<FieldDecl>(member->getMemberDecl()) &&
        is_enclosing(member->getBase()->IgnoreParenImpCasts()))
      --uses;
  });
  return uses > 0;
}

/// Whether the member is an integer in the test of a loop, and its record has pointers.
bool bounds_own_pointers(const Stmt* body, const DataPath& path) {
  const FieldDecl* field = path.members.back();
  const auto is_pointer = [](const FieldDecl* other) { return other->getType()->isPointerType(); };
  if (!field->getType()->isIntegerType() || std::ranges::none_of(field->getParent()->fields(), is_pointer))
    return false;
  bool is_bound = false;
  for_each_node(body, [&](const Stmt* node) {
    if (const auto* loop = dyn_cast<ForStmt>(node); loop != nullptr && loop->getCond() != nullptr)
      is_bound = is_bound || mentions(loop->getCond(), path);
  });
  return is_bound && !uses_whole_record(body, path);
}

/// Whether the variable was made as a reference to the scalar, a pointer to it or a lambda that refers to it.
bool is_alias(const VarDecl* variable, const DataPath& scalar) {
  if (variable == nullptr || variable->getInit() == nullptr) return false;
  const Expr* value = variable->getInit()->IgnoreUnlessSpelledInSource();
  if (const auto* lambda = dyn_cast<LambdaExpr>(value)) {
    return std::ranges::any_of(lambda->captures(), [&](const LambdaCapture& capture) {
      return capture.getCaptureKind() == LCK_ByRef && DataPath::of(capture.getCapturedVar()) == scalar;
    });
  }
  if (const auto* address = dyn_cast<UnaryOperator>(value))
    return address->getOpcode() == UO_AddrOf && path_of(address->getSubExpr()) == scalar;
  return variable->getType()->isReferenceType() && path_of(value) == scalar;
}

/// Whether `body` also has another name for the scalar, as far as declarations show.
bool has_second_name(const Stmt* body, const DataPath& path) {
  bool found = false;
  for_each_node(body, [&](const Stmt* node) {
    if (const auto* name = dyn_cast<DeclRefExpr>(node); name != nullptr && isa<VarDecl>(name->getDecl()))
      found = found || is_alias(cast<VarDecl>(name->getDecl()), path) ||
              is_alias(path.variable(), DataPath::of(name->getDecl()));
  });
  return found;
}

bool starts_at_zero(const Item& item) {
  return std::ranges::all_of(item.variable->subscripts, [](const directive::Subscript& subscript) {
    return !subscript.lower || subscript.lower->text == "0";
  });
}

}  // namespace

RegionInputs::RegionInputs(Lowering& lowering, const Construct& construct)
    : RegionParameters(lowering.builder, lowering.program.position(construct.pragma->location)),
      lowering_(lowering),
      builder_(lowering.builder),
      functions_(lowering.functions),
      construct_(construct) {
  launch.items = host_items(program_, construct);
  // The host compiler takes longer over a function whose pointers have their addresses taken.
  for (const Item& item : construct.items) {
    const int index = own_item(&item);
    if (index < 0 || launch.items[index].dimensions.empty()) continue;
    if (item.path && !uses_.may_be_attached(*item.path)) launch.items[index].pointer = kNull;
  }
  for_each_node(construct.marker, [&](const Stmt* node) {
    if (const auto* declarations = dyn_cast<DeclStmt>(node))
      declared_inside_.insert(declarations->decl_begin(), declarations->decl_end());
    const auto* name = dyn_cast<DeclRefExpr>(node);
    if (name == nullptr || declared_inside_.contains(name->getDecl())) return;
    const std::string variable = name->getDecl()->getNameAsString();
    std::string object = variable;
    for (QualType type = name->getType(); !type.isNull() && type->isVariablyModifiedType();
         type = element_of(lowering_.context, type)) {
      if (const VariableArrayType* array = lowering_.context.getAsVariableArrayType(type))
        extents_.try_emplace(array->getSizeExpr(), variable + "_extent", fmt::format("ACCTUNE_EXTENT({})", object));
      object += "[0]";
    }
  });
}

void RegionInputs::attach(const std::string& name, const std::string& address) {
  add_item({.action = "ATTACH",
            .flags = {"IF_PRESENT"},
            .name = name,
            .base = fmt::format("ACCTUNE_POINTER_AT({})", address),
            .pointer = address,
            .element_bytes = "0"});
}

const Item* RegionInputs::data_clause(const DataPath& path) const {
  for (const Construct* around = &construct_; around != nullptr; around = around->parent) {
    for (const Item& item : around->items)
      if (item.path == path && says_where_data_is(item.kind())) return &item;
  }
  return program_.declared(path);
}

const Item* RegionInputs::own_clause(const DataPath& path, ClauseKind kind) const {
  const auto found = std::ranges::find_if(construct_.items,
                                          [&](const Item& item) { return item.path == path && item.kind() == kind; });
  return found != construct_.items.end() ? &*found : nullptr;
}

int RegionInputs::own_item(const Item* clause) const {
  return clause != nullptr && clause->construct == &construct_ ? item_of(*clause->variable) : -1;
}

/// Whether a reduction's result is for the host. One on an inner loop may only be a temporary of the outer loop.
bool RegionInputs::is_reduced(const DataPath& path) const {
  return std::ranges::any_of(program_.constructs(), [&](const Construct& inner) {
    const auto reduces = [&](const Item& item) { return item.kind() == ClauseKind::Reduction && item.path == path; };
    if (inner.region() != &construct_ || std::ranges::none_of(inner.items, reduces)) return false;
    const bool is_outermost =
        &inner == &construct_ || (inner.parent == &construct_ && !directive::is_loop(construct_.kind()));
    return is_outermost || !path.members.empty() || inner.directive().has(ClauseKind::Gang) ||
           (uses_.is_read_on_entry(construct_, path) && (uses_.escapes(path) || uses_.is_read_after(construct_, path)));
  });
}

std::string_view RegionInputs::default_clause() const {
  for (const Construct* around = &construct_; around != nullptr; around = around->parent)
    if (const directive::Clause* clause = around->directive().find(ClauseKind::Default))
      return clause->arguments[0].value.text;
  return {};
}

std::string RegionInputs::host_text(const DataPath& path, const Expr* mention) const {
  const VarDecl* variable = path.variable();
  if (const std::optional<int> index = index_in_pack(path.root)) {
    const std::string pack = path.root->getNameAsString();
    return fmt::format("acctune_element<{}>::of({}...){}", *index, pack, to_string(path).substr(pack.size()));
  }
  const std::string written =
      path.root != nullptr && (variable == nullptr || !variable->hasLocalStorage()) ? program_.spelling(mention) : "";
  return written.empty() ? to_string(path) : written;
}

HostArgument RegionInputs::looked_up(const std::string& address, const Item* clause) {
  HostArgument argument{address, own_item(clause)};
  if (clause == nullptr) argument.must_be_present = default_clause() == "present";
  if (clause == nullptr || argument.item >= 0 || clause->construct == &construct_ ||
      clause->construct->function == nullptr)
    return argument;

  // The enclosing clause's bounds count from where the pointer points now: programs swap pointers in a data region.
  const std::vector<HostItem> outer = host_items(program_, *clause->construct);
  const auto entry = std::ranges::find(outer, clause->variable, &HostItem::source);
  if (entry == outer.end() || entry->is_row) return argument;
  const Pragma& pragma = *clause->construct->pragma;
  const std::string inside =
      starts_at_zero(*clause)
          ? address
          : fmt::format("({} ? ACCTUNE_ADVANCE({}, acctune_first_byte(&{}[{}])) : ACCTUNE_NULL)",
                        local_name("region", pragma), address, local_name("items", pragma), entry - outer.begin());
  if (clause->kind() == ClauseKind::NoCreate) {
    argument.item = add_item(implicit_item("NO_CREATE", entry->name, inside, "1"));
  } else if (inside != address) {
    argument.inside = inside;
  }
  return argument;
}

bool RegionInputs::has_clause(const DataPath& path) const {
  return data_clause(path) != nullptr || is_reduced(path) || own_clause(path, ClauseKind::Firstprivate) != nullptr;
}

bool RegionInputs::is_passed_alone(const DataPath& path, QualType type) const {
  if (has_clause(path) || is_std_vector(type) || is_closure(type)) return true;
  // Where the program never puts the record on a device, a pointer in it is as any other pointer without a clause.
  const auto is_plain_step = [&](const FieldDecl* field) {
    return !program_.maps(field->getParent()) && (field == path.members.back() || field->getType()->isRecordType());
  };
  const bool is_in_record = path.root == nullptr || path.root->getType().getNonReferenceType()->isRecordType();
  // The sections that such pointers imply follow from the loops' bounds, so those must be known at the launch too.
  return is_in_record && std::ranges::all_of(path.members, is_plain_step) &&
         (type->isPointerType() || bounds_own_pointers(construct_.body(), path)) &&
         !uses_.may_change(construct_.body(), path) && !functions_.changed.contains(path.members.back());
}

Place RegionInputs::variable(const DataPath& path, const Expr* mention) {
  if (const auto found = places_.find(path); found != places_.end()) return found->second;
  const QualType type = mention->getType();
  if (!has_clause(path) && default_clause() == "none" && !uses_.only_counts_with(construct_.body(), path))
    program_.fail(mention->getExprLoc(),
                  fmt::format("'{}' is in no data clause, and default(none) is in force", to_string(path)));

  const auto rebuild = [&] {
    return HostObject(*this).rebuild(to_string(path), address_text(host_text(path, mention)), type, data_clause(path));
  };
  const bool is_rebuilt = is_closure(type) || is_std_vector(type);
  if (is_rebuilt && !is_mutable_closure(type)) return rebuild();

  const ir::Variable described = lowering_.describe(path, type, mention->getExprLoc());
  Place place;
  ir::Block setup = builder_.collect([&] {
    builder_.position = program_.position(construct_.pragma->location);
    if (is_rebuilt) {
      place = rebuild();
    } else if (is_aggregate(type)) {
      place = in_memory(described, path, mention);
    } else {
      place = type->isPointerType() ? pointer(described, path, mention) : scalar(described, path, mention);
    }
  });
  std::ranges::move(setup, std::back_inserter(prologue));
  return places_[path] = place;
}

Place RegionInputs::pointer(const ir::Variable& variable, const DataPath& path, const Expr* mention) {
  const std::string object = host_text(path, mention);
  const std::string value = pointer_text(object, mention->getType(), construct_.function);
  const Item* clause = data_clause(path);
  if (gives_device_address(clause)) return builder_.adopt(pass(variable, Passing::DevicePointer, {value}), path);

  const bool is_changed = uses_.may_change(construct_.body(), path);
  const bool is_itself_mapped = clause != nullptr && clause->is_whole() && declared_array(mention).isNull() &&
                                clause->kind() != ClauseKind::Present;
  if (is_changed && is_itself_mapped) return shared_scalar(variable, path, mention);
  if (is_changed && !uses_.is_read_on_entry(construct_, path)) return first_private(variable, path, mention);

  HostArgument argument = looked_up(
      value, is_itself_mapped && mention->isGLValue() && clause->kind() != ClauseKind::NoCreate ? nullptr : clause);
  if (const Item* reduced = own_clause(path, ClauseKind::Reduction); reduced != nullptr && clause == nullptr) {
    argument.item = add_item(host_item(program_, *reduced, "COPY"));
  } else if (own_clause(path, ClauseKind::Firstprivate) != nullptr) {
    argument.item = add_item(implicit_item("NO_CREATE", variable.name, value, "1"));
  } else if (path == DataPath{} && clause == nullptr) {
    argument.item =
        imply(implicit_item(argument.must_be_present ? "PRESENT" : "COPY", "this[0:1]", value, "sizeof(*this)"),
              is_read_only(lowering_.context, mention->getType()->getPointeeType()));
  }
  if (path == DataPath{}) HostObject(*this).attach_members("this", "this", mention->getType()->getPointeeType());
  if (is_changed)
    launch.saved.push_back(implicit_item("FIRSTPRIVATE", variable.name, address_text(object), "sizeof(void*)"));
  return builder_.adopt(pass(variable, Passing::Array, std::move(argument)), path);
}

Place RegionInputs::in_memory(const ir::Variable& variable, const DataPath& path, const Expr* mention) {
  const QualType type = mention->getType();
  const std::string object = host_text(path, mention);
  const std::string address =
      type->isArrayType() ? pointer_text(object, type, construct_.function) : address_text(object);
  const Item* clause = data_clause(path);
  if (gives_device_address(clause)) return lowering_.object_at(pass(variable, Passing::DevicePointer, {address}), type);

  HostArgument argument = looked_up(address, clause);
  const bool is_mapped =
      clause != nullptr && !clause->construct->directive().has(ClauseKind::If) && clause->kind() != ClauseKind::Link;
  if (argument.item < 0 && !is_mapped && !type->isIncompleteType()) {
    const bool must_be_present = argument.must_be_present && is_aggregate(type) && !is_reduced(path);
    argument.item = imply(
        implicit_item(must_be_present ? "PRESENT" : "COPY", variable.name, address, fmt::format("sizeof({})", object)),
        is_read_only(lowering_.context, type));
  }
  HostObject(*this).attach_members(variable.name, address, type);
  return lowering_.object_at(pass(variable, Passing::Array, std::move(argument)), type);
}

Place RegionInputs::scalar(const ir::Variable& variable, const DataPath& path, const Expr* mention) {
  if (own_clause(path, ClauseKind::Firstprivate) != nullptr) return first_private(variable, path, mention);
  const Stmt* body = construct_.body();
  if (is_shared({.is_in_clause = data_clause(path) != nullptr || is_reduced(path),
                 .is_member = !path.members.empty(),
                 .is_in_kernels = construct_.is_kernels(),
                 .is_changed = uses_.may_change(body, path),
                 .may_be_present = uses_.escapes(path)}))
    return shared_scalar(variable, path, mention);
  if (uses_.assigns(body, path) && !uses_.only_counts_with(body, path) &&
      uses_.is_read_after(construct_, path, /*on_host=*/true)) {
    const Diagnostic warning = unseen_assignment(variable.name);
    program_.warn(construct_.pragma->location, warning.message, warning.advice);
  }
  return first_private(variable, path, mention);
}

Place RegionInputs::first_private(const ir::Variable& variable, const DataPath& path, const Expr* mention) {
  const std::string object = host_text(path, mention);
  const Stmt* body = construct_.body();
  if (uses_.may_change(body, path) && !uses_.only_counts_with(body, path) &&
      (uses_.escapes(path) || uses_.is_read_after(construct_, path)))
    launch.saved.push_back(
        implicit_item("FIRSTPRIVATE", variable.name, address_text(object), fmt::format("sizeof({})", object)));
  // Taking its address would keep it out of the host's registers, but reading it must draw no warning, and in a
  // template it may be no integer in another instance.
  const bool is_by_value = ir::is_integer(variable.type) && mention->getType()->isIntegerType() &&
                           construct_.function->getTemplateInstantiationPattern() == nullptr &&
                           uses_.keeps_its_first_value(path);
  const HostArgument argument{.address = is_by_value ? object : address_text(object), .is_computed = is_by_value};
  return builder_.adopt(pass(variable, Passing::Value, argument), path);
}

Place RegionInputs::shared_scalar(const ir::Variable& variable, const DataPath& path, const Expr* mention) {
  const Stmt* body = construct_.body();
  const Item* clause = data_clause(path);
  const bool is_changed = uses_.may_change(body, path);
  // A kernel keeps a shared scalar in a register, where the functions that it calls could not see it.
  const bool functions_may_share =
      path.variable() != nullptr && is_changed && program_.declared(path) != nullptr && !is_reduced(path);
  const bool is_reached_otherwise =
      !is_reduced(path) &&
      (has_second_name(body, path) || (!path.members.empty() && uses_whole_record(body, path) &&
                                       (is_changed || functions_.changed.contains(path.members.back()))));
  const Global* global = functions_.global(path.variable());
  if (functions_may_share || is_reached_otherwise || (global != nullptr && (is_changed || global->is_written)))
    builder_.address(Place::in(null_pointer(), path));
  if (builder_.is_addressed(path)) return in_memory({variable.name, ir::Type::Pointer, variable.type}, path, mention);

  const std::string object = host_text(path, mention);
  const bool only_counts = clause == nullptr && uses_.only_counts_with(body, path);
  const bool live_after = (!only_counts && uses_.escapes(path)) || uses_.is_read_after(construct_, path);
  int item = own_item(clause);
  if (item < 0)
    item = imply(implicit_item("COPY", variable.name, address_text(object), fmt::format("sizeof({})", object)),
                 !is_changed || !live_after);
  // A pointer needs a real copy on the device, for a section of the same construct to attach.
  const bool is_reached_by_name = !uses_.has_aliases(path) && variable.type != ir::Type::Pointer;
  if (launch.items[item].source == nullptr || is_reached_by_name) launch.items[item].flags.emplace_back("SCALAR");
  if (clause != nullptr && clause->construct != &construct_)
    std::erase_if(notes, [&](const Diagnostic& note) { return note.message.ends_with('(' + variable.name + ')'); });
  return Place::in(pass(variable, Passing::SharedScalar, {address_text(object), item}, live_after), path);
}

/// `vector` is the address of a std::vector, which begins with pointers to its first element and past its last.
ir::Expr RegionInputs::elements(const std::string& name, const std::string& vector, QualType type, const Item* clause) {
  const QualType element = container_element(lowering_.context, type);
  if (holds_vector(element))
    program_.fail(construct_.pragma->location,
                  fmt::format("the elements of '{}' hold vectors, which cannot be copied to a device", name),
                  "keep the data in one flat vector");
  HostArgument argument = looked_up(fmt::format("ACCTUNE_POINTER_AT({})", vector), clause);
  if (clause == nullptr)
    argument.item = imply(implicit_item(argument.must_be_present ? "PRESENT" : "COPY", name + "[:]", argument.address,
                                        vector_bytes_text(vector)),
                          type.isConstQualified());
  return pass({name, ir::Type::Pointer, scalar_type(lowering_.context, element).value_or(ir::Type::Void)},
              Passing::Array, std::move(argument));
}

ir::Expr RegionInputs::vector_data(const DataPath& path, const Expr* mention) {
  return elements(to_string(path), address_text(host_text(path, mention)), mention->getType(), data_clause(path));
}

ir::Expr RegionInputs::vector_size(const DataPath& path, const Expr* mention) {
  const auto stride = ir::as_integer(lowering_.size_of(container_element(lowering_.context, mention->getType())));
  const std::string count =
      fmt::format("{} / {}", vector_bytes_text(address_text(host_text(path, mention))), stride.value());
  return pass({to_string(path) + "_size", ir::Type::Int64}, Passing::Value, {.address = count, .is_computed = true});
}

ir::Expr RegionInputs::extent(const Expr* size) {
  const auto found = extents_.find(size);
  if (found == extents_.end()) return {};
  return pass({found->second.first, ir::Type::Int64}, Passing::Value,
              {.address = found->second.second, .is_computed = true});
}

ir::Expr RegionInputs::size(const Construct& directive, const std::vector<const directive::Text*>& factors) {
  std::optional<std::int64_t> product = 1;
  std::string text;
  for (const directive::Text* factor : factors) {
    const Expr* expr = directive.operand(*factor);
    if (!expr->getType()->isRealType())
      program_.fail(expr->getExprLoc(), fmt::format("the size '{}' is not an integer", factor->text));
    bool is_for_host = true;
    for_each_node(expr, [&](const Stmt* node) {
      if (const auto* name = dyn_cast<DeclRefExpr>(node))
        is_for_host = is_for_host && !declared_inside_.contains(name->getDecl());
    });
    const std::optional<ir::Expr> known = lowering_.constant(expr);
    if (!known && !is_for_host) {
      program_.warn(
          expr->getExprLoc(),
          fmt::format("the size '{}' is ignored, since it is not known when the region starts", factor->text));
      return {};
    }
    const std::optional<std::int64_t> number = known ? ir::as_integer(int64(*known)) : std::nullopt;
    if (number && *number <= 0)
      program_.fail(expr->getExprLoc(), fmt::format("the size '{}' is not positive", factor->text));
    product = product && number ? std::optional(*product * *number) : std::nullopt;
    text +=
        fmt::format("{}ACCTUNE_LONG(({}))", text.empty() ? "" : " * ", number ? std::to_string(*number) : factor->text);
  }
  return product ? int64(*product)
                 : pass({"size", ir::Type::Int64}, Passing::Value, {.address = text, .is_computed = true});
}

ir::Expr RegionInputs::private_copy(const Item& item) {
  HostItem data = host_item(program_, item, "FIRSTPRIVATE");
  HostArgument argument{data.base};
  argument.item = add_item(std::move(data));
  ir::Variable variable = lowering_.describe(item.path.value(), item.base->getType(), item.base->getExprLoc());
  return pass(std::move(variable), Passing::PrivateCopy, std::move(argument));
}

void RegionInputs::protect(const Item& item) {
  const QualType type = item.base->getType();
  const bool is_scalar = item.is_whole() && !is_aggregate(type) && declared_array(item.base).isNull();
  const bool is_seen_later = !is_scalar || uses_.escapes(*item.path) || uses_.is_read_after(construct_, *item.path);
  if (is_seen_later && !is_read_only(lowering_.context, type) &&
      lowering_.context.getBaseElementType(type).isTriviallyCopyableType(lowering_.context))
    launch.saved.push_back(host_item(program_, item, "FIRSTPRIVATE"));
}

}  // namespace acctune::frontend
