#include "frontend/device/host_object.h"

#include "frontend/device/lowering.h"

namespace acctune::frontend {
namespace {

using ir::Passing;

std::string advanced(const std::string& host, std::int64_t offset) {
  return offset == 0 ? host : fmt::format("ACCTUNE_ADVANCE({}, {})", host, offset);
}

std::string pointer_at(const std::string& host) { return fmt::format("ACCTUNE_POINTER_AT({})", host); }

std::string name_of(const std::string& record, const Part& part) {
  return part.field != nullptr ? record + '.' + part.field->getNameAsString() : record;
}

}  // namespace

void HostObject::attach_members(const std::string& name, const std::string& host, QualType type) {
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || record->getDefinition() == nullptr || record->isUnion()) return;
  for (const Part& part : parts_of(record)) {
    const std::string member = advanced(host, part.offset);
    const std::string member_name = name_of(name, part);
    const bool is_followed = inputs_.functions_.followed.contains(part.field);
    if (!is_std_vector(part.type)) {
      attach_members(member_name, member, part.type);
      if (is_followed && !inputs_.program_.maps(record)) inputs_.attach(member_name, member);
    } else if (is_followed) {
      // The pointer past the last element is attached by way of that element.
      const int first =
          inputs_.imply(implicit_item("COPY", member_name + "[:]", pointer_at(member), vector_bytes_text(member)),
                        type.isConstQualified());
      inputs_.launch.items[first].pointer = member;
      const std::string end = advanced(member, 8);
      inputs_.add_item({.action = "NO_CREATE",
                        .name = member_name,
                        .base = pointer_at(end),
                        .pointer = end,
                        .element_bytes = "1",
                        .dimensions = {{"-1", fmt::format("{} > 0", vector_bytes_text(member)), "1"}}});
    }
  }
}

Place HostObject::rebuild(const std::string& name, const std::string& host, QualType type, const Item* clause) {
  Lowering& lowering = inputs_.lowering_;
  const ir::Expr object = lowering.builder.storage({name}, lowering.size_of(type), lowering.alignment_of(type));
  fill(object, name, host, type, clause);
  return Place::at(object);
}

void HostObject::fill(const ir::Expr& object, const std::string& name, const std::string& host, QualType type,
                      const Item* clause) {
  Lowering& lowering = inputs_.lowering_;
  Builder& builder = lowering.builder;
  const RecordDecl* record = type->getAsRecordDecl();
  const std::optional<ir::Type> scalar = scalar_type(lowering.context, type);
  if (is_closure(type)) {
    fill_closure(object, host, type->getAsCXXRecordDecl());
  } else if (is_std_vector(type)) {
    const ir::Expr first = inputs_.elements(name, host, type, clause);
    const ir::Expr bytes = inputs_.pass({name + "_bytes", ir::Type::Int64}, Passing::Value,
                                        {.address = vector_bytes_text(host), .is_computed = true});
    builder.emit(ir::Store{object, first});
    for (const int offset : {8, 16}) builder.emit(ir::Store{ir::member(object, offset), advance(first, bytes)});
  } else if (scalar == ir::Type::Pointer) {
    // Section 2.6.2: a pointer in a captured record is translated only if its target is present.
    const std::string target = pointer_at(host);
    const int item =
        name.find('.') != std::string::npos ? inputs_.add_item(implicit_item("NO_CREATE", name, target, "1")) : -1;
    const ir::Type element =
        scalar_type(lowering.context, type->getPointeeType().isNull() ? type : type->getPointeeType())
            .value_or(ir::Type::Void);
    builder.emit(ir::Store{object, inputs_.pass({name, ir::Type::Pointer, element}, Passing::Array, {target, item})});
  } else if (scalar) {
    builder.emit(ir::Store{object, inputs_.pass({name, *scalar}, Passing::Value, {host})});
  } else if (record != nullptr && has_plain_members(record)) {
    for (const Part& part : parts_of(record))
      fill(advance(object, int64(part.offset)), name_of(name, part), advanced(host, part.offset), part.type);
  } else {
    const std::string bytes = std::to_string(ir::as_integer(lowering.size_of(type)).value());
    const int item = inputs_.add_item({.action = "FIRSTPRIVATE", .name = name, .base = host, .element_bytes = bytes});
    lowering.copy(object, inputs_.pass({name, ir::Type::Pointer}, Passing::PrivateCopy, {host, item}), type);
  }
}

void HostObject::fill_closure(const ir::Expr& object, const std::string& host, const CXXRecordDecl* closure) {
  Lowering& lowering = inputs_.lowering_;
  lowering.functions.closures.insert(closure);
  const CXXMethodDecl* call = closure->getLambdaCallOperator();
  for (const auto& [capture, field] : llvm::zip(closure->captures(), closure->fields())) {
    if (capture.capturesVLAType())
      lowering.program.fail(closure->getLocation(),
                            "a lambda that runs on a device cannot capture a variable-length array",
                            "capture a pointer to it");
    const std::string name = capture.capturesThis() ? "this" : capture.getCapturedVar()->getNameAsString();
    const ir::Expr slot = ir::member(object, offset_of(field), name);
    const std::string host_slot = advanced(host, offset_of(field));
    const QualType type = field->getType();
    if (capture.getCaptureKind() == LCK_This) {
      lowering.builder.emit(
          ir::Store{slot, referent("this[0:1]", pointer_at(host_slot), type->getPointeeType(), true)});
    } else if (type->isReferenceType()) {
      const DataPath path = DataPath::of(capture.getCapturedVar());
      const VariableUses& uses = lowering.functions.uses(call);
      const bool is_changed =
          inputs_.uses_.assigns(inputs_.construct_.body(), path) ||
          (call->isDependentContext() ? uses.assigns(call->getBody(), path) : uses.may_change(call->getBody(), path));
      lowering.builder.emit(
          ir::Store{slot, referent(name, pointer_at(host_slot), type.getNonReferenceType(), is_changed)});
    } else {
      fill(slot, name, host_slot, type);
    }
  }
}

ir::Expr HostObject::referent(const std::string& name, const std::string& host, QualType type, bool is_changed) {
  Lowering& lowering = inputs_.lowering_;
  if (is_closure(type) || is_std_vector(type) || (!is_aggregate(type) && !is_changed))
    return rebuild(name, host, type).expr;
  const std::string bytes = std::to_string(ir::as_integer(lowering.size_of(type)).value());
  const int item = inputs_.imply(implicit_item("COPY", name, host, bytes), is_read_only(lowering.context, type));
  attach_members(name, host, type);
  return inputs_.pass({name, ir::Type::Pointer}, Passing::Array, {host, item});
}

bool is_mutable_closure(QualType type) {
  return is_closure(type) && !type->getAsCXXRecordDecl()->getLambdaCallOperator()->isConst();
}

std::string vector_bytes_text(const std::string& vector) {
  return fmt::format("({} - {})", pointer_at(advanced(vector, 8)), pointer_at(vector));
}

}  // namespace acctune::frontend
