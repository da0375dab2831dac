#include "frontend/items.h"

#include "directive/print.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;

class ItemWriter {
 public:
  ItemWriter(const Program& program, const Item& item, std::string action)
      : program_(program),
        item_(item),
        result_(named_item(item.construct->directive(), *item.clause, *item.variable, std::move(action))) {}

  HostItem write() && {
    if (item_.base->refersToBitField())
      fail(fmt::format("the bit-field '{}' has no address", result_.name), "name its record");

    if (item_.kind() == ClauseKind::Attach || item_.kind() == ClauseKind::Detach) {
      if (!type_->isPointerType() || !item_.base->isGLValue())
        fail(fmt::format("'{}' takes pointers, and '{}' is none", clause_name(), result_.name));
      start_at_pointer();
      result_.element_bytes = "0";
      return std::move(result_);
    }
    std::vector<directive::Subscript> subscripts = item_.variable->subscripts;
    if (subscripts.empty() && stands_for_its_elements()) subscripts.push_back({.is_range = true});
    if (subscripts.empty()) {
      if (!item_.base->isGLValue()) fail(fmt::format("'{}' is not a variable", result_.name));
      result_.base = address_text(object_);
    } else {
      add_dimensions(subscripts);
    }
    if (type_->isIncompleteType())
      fail(fmt::format("the size of '{}' is not known", result_.name), "name a section, as in a[0:n]");
    result_.element_bytes = fmt::format("sizeof({})", object_);
    if (!is_through_pointer_ && is_read_only(context_, item_.base->getType())) result_.flags.emplace_back("READ_ONLY");
    return std::move(result_);
  }

 private:
  std::string_view clause_name() const { return directive::to_string(item_.kind()); }
  [[noreturn]] void fail(std::string message, std::string advice = {}) const {
    program_.fail(item_.base->getExprLoc(), std::move(message), std::move(advice));
  }
  void warn(std::string message, std::string advice = {}) const {
    program_.warn(item_.base->getExprLoc(), std::move(message), std::move(advice));
  }

  /// These clauses only look data up, so any address in it will do.
  bool needs_no_length() const {
    return llvm::is_contained({ClauseKind::Present, ClauseKind::NoCreate, ClauseKind::Delete}, item_.kind());
  }

  bool is_pointer_itself_mapped() const {
    return std::ranges::any_of(program_.constructs(), [&](const Construct& other) {
      return std::ranges::any_of(other.items, [&](const Item& entry) {
        const bool is_same =
            item_.path && entry.path &&
            (item_.path->members.empty()
                 ? entry.path == item_.path
                 : !entry.path->members.empty() && entry.path->members.back() == item_.path->members.back());
        return is_same && entry.is_whole() &&
               llvm::is_contained({ClauseKind::Copyin, ClauseKind::Create}, entry.kind());
      });
    });
  }

  /// By the specification, a pointer without subscripts is the pointer itself. Programs often mean its target.
  bool stands_for_its_elements() const {
    if (!type_->isPointerType()) return is_std_vector(type_);
    if (!item_.base->isGLValue()) return true;
    if (!declared_array(item_.base).isNull()) {
      if (!needs_no_length())
        warn(fmt::format("the parameter '{}' is a pointer; it is taken as the array that it is declared as",
                         result_.name),
             "the standard form names a section, as in a[0:n]");
      return true;
    }
    if (item_.kind() == ClauseKind::Delete) return !is_pointer_itself_mapped();
    const bool is_local = item_.path && item_.path->variable() != nullptr && item_.path->variable()->hasLocalStorage();
    if (is_local && !needs_no_length() && !item_.is_private() &&
        item_.construct->kind() != directive::Kind::EnterData && item_.construct->kind() != directive::Kind::ExitData)
      warn(fmt::format("'{}' moves the pointer '{}', not the data that it points to", clause_name(), result_.name),
           fmt::format("for the data, write {}[0:n]", result_.name));
    return needs_no_length();
  }

  void start_at_pointer() {
    result_.base = pointer_text(object_, type_, item_.construct->function);
    const VarDecl* variable = item_.path && !result_.is_row ? item_.path->variable() : nullptr;
    const bool is_register = variable != nullptr && variable->getStorageClass() == SC_Register;
    result_.pointer = (item_.base->isGLValue() || result_.is_row) && !is_register ? address_text(object_) : kNull;
    is_through_pointer_ = true;
  }

  /// How many elements the object has, or empty.
  std::string extent() const {
    if (type_->isArrayType()) return type_->isIncompleteArrayType() ? "" : fmt::format("ACCTUNE_EXTENT({})", object_);
    if (type_->isRecordType()) return fmt::format("ACCTUNE_LONG({}.size())", object_);
    if (!result_.dimensions.empty() || result_.is_row) return {};
    if (isa<CXXThisExpr>(item_.base)) return "1";
    if (const auto* call = dyn_cast<CXXMemberCallExpr>(item_.base); call != nullptr && item_.path)
      return fmt::format("ACCTUNE_LONG({}size())", StringRef(item_.variable->base.text).rsplit("data").first.str());
    const QualType declared = declared_array(item_.base);
    if (declared.isNull()) return {};
    if (const ConstantArrayType* fixed = context_.getAsConstantArrayType(declared))
      return std::to_string(fixed->getSExtSize());
    return fmt::format("ACCTUNE_LONG(({}))",
                       program_.spelling(context_.getAsVariableArrayType(declared)->getSizeExpr()));
  }

  void check_integer(const std::optional<directive::Text>& bound) const {
    if (bound && !item_.construct->operand(*bound)->getType()->isRealType())
      fail(fmt::format("the bound '{}' is not an integer", bound->text));
  }

  HostDimension dimension_of(const directive::Subscript& subscript) {
    check_integer(subscript.lower);
    check_integer(subscript.upper);
    HostDimension dimension{.lower = subscript.lower ? '(' + subscript.lower->text + ')' : "0", .length = "1"};
    const bool is_lookup = item_.kind() == ClauseKind::Present || item_.kind() == ClauseKind::NoCreate;
    if (subscript.upper) {
      dimension.length = '(' + subscript.upper->text + ')';
    } else if (!subscript.is_range) {
      if (!is_lookup || item_.variable->subscripts.size() > 1) return dimension;
      warn(fmt::format("'{}' is one element; any part of the array up to it is taken to satisfy '{}'", result_.name,
                       clause_name()),
           "a section is written a[0:n]");
      result_.flags.emplace_back("IMPLICIT");
      return {"0", dimension.lower + " + 1"};
    } else if (const std::string whole = extent(); !whole.empty()) {
      dimension.length = subscript.lower ? fmt::format("{} - ACCTUNE_LONG({})", whole, dimension.lower) : whole;
      if (is_lookup && type_->isPointerType()) result_.flags.emplace_back("IMPLICIT");
    } else if (!needs_no_length()) {
      fail(fmt::format("the length of '{}' is not known", result_.name), "give it, as in a[0:n]");
    } else if (!item_.is_whole()) {
      warn(fmt::format("'{}' gives no length for a pointer; only its first element is looked up", result_.name));
    }
    return dimension;
  }

  void add_dimensions(std::span<const directive::Subscript> subscripts) {
    for (const directive::Subscript& subscript : subscripts) {
      QualType element = type_->isRecordType() ? container_element(context_, type_) : element_of(context_, type_);
      if (element.isNull())
        fail(fmt::format("'{}' subscripts a '{}', which is no array or pointer", result_.name,
                         type_name(context_, type_)),
             type_->isRecordType() ? "name a section of its pointer, as in p.get()[0:n]" : "");
      const bool is_vector = is_std_vector(type_);
      const bool is_indirect = type_->isPointerType() || is_vector;
      if (is_indirect && std::ranges::all_of(subscripts.data(), &subscript,
                                             [](const directive::Subscript& earlier) { return !earlier.is_range; })) {
        // All subscripts so far are plain, so they only pick the pointer from which the section starts.
        result_.is_row = !result_.dimensions.empty();
        result_.dimensions.clear();
        start_at_pointer();
        if (is_vector) result_.base = fmt::format("ACCTUNE_POINTER_AT({})", std::exchange(result_.pointer, kNull));
      } else if (is_vector) {
        fail(fmt::format("'{}' is a section of vectors", result_.name),
             "name each vector's elements in a loop of directives");
      } else if (result_.dimensions.empty()) {
        result_.base = address_text(object_);
      }
      HostDimension dimension = dimension_of(subscript);
      dimension.is_indirect = is_indirect && !result_.dimensions.empty();
      is_through_pointer_ = is_through_pointer_ || is_indirect;
      object_ += fmt::format("[{}]", subscript.is_range ? "0" : subscript.lower->text);
      if (element->isIncompleteType()) {
        object_ = "char";
        element = context_.CharTy;
      }
      dimension.stride = fmt::format("sizeof({})", object_);
      result_.dimensions.push_back(std::move(dimension));
      type_ = element;
    }
  }

  const Program& program_;
  const Item& item_;
  HostItem result_;
  const ASTContext& context_ = program_.context();
  std::string object_ = '(' + item_.variable->base.text + ')';  ///< With the subscripts that are done.
  QualType type_ = item_.base->getType();                       ///< Of `object_`.
  bool is_through_pointer_ = false;
};

}  // namespace

HostItem host_item(const Program& program, const Item& item, std::string action) {
  return ItemWriter(program, item, std::move(action)).write();
}

std::vector<HostItem> host_items(const Program& program, const Construct& construct) {
  std::vector<HostItem> items;
  for (const Item& item : construct.items) {
    if (item.kind() == ClauseKind::Deviceptr && !item.base->getType()->isPointerType())
      program.fail(item.base->getExprLoc(),
                   fmt::format("'deviceptr' takes pointers, and '{}' is none", item.variable->whole.text));
    // A region gets the captures of a lambda one by one, so a copy of the whole would go unused.
    if (directive::is_compute(construct.kind()) && is_closure(item.base->getType())) continue;
    if (std::string action = action_of(item.kind()); !action.empty())
      items.push_back(host_item(program, item, std::move(action)));
  }
  return items;
}

std::string address_text(const std::string& object) { return fmt::format("ACCTUNE_ADDRESS(({}))", object); }

std::string pointer_text(const std::string& object, QualType type, const FunctionDecl* function) {
  const bool may_vary =
      function != nullptr && function->getTemplateInstantiationPattern() != nullptr && !type->isVariablyModifiedType();
  return may_vary ? fmt::format("ACCTUNE_POINTER(({}))", object) : object;
}

}  // namespace acctune::frontend
