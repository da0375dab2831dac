#include "frontend/host_flow/inputs.h"

namespace acctune::frontend {
namespace {

/// A statement with more accesses is not worth an exact answer.
constexpr size_t kMostInputs = 12;

class Chooser {
 public:
  Chooser(const Effects& effects, const host::Step& step) : effects_(effects), step_(step) {}

  /// Adds the term's inputs. Whether what it loads stays the same during the step is for the analysis to say.
  bool can_compute(TermId id, std::map<TermId, std::string>& inputs) const {
    if (id == kNone) return false;
    const host::Term& term = flow_[id];
    switch (term.form) {
      case Form::Constant: return true;
      case Form::Address: return add_input(id, id, inputs);
      case Form::Load:
        if (term.first != kNone && flow_[term.first].form == Form::Address && add_input(id, term.first, inputs))
          return true;
        return term.type != ir::Type::Void && is_safe_to_read(term.first) && can_compute(term.first, inputs);
      case Form::Member:
      case Form::Convert: return can_compute(term.first, inputs);
      case Form::Element:
        return term.number != 0 && can_compute(term.first, inputs) && can_compute(term.second, inputs);
      case Form::Either:
      case Form::Result:
      case Form::Allocation:
      case Form::Foreign: return false;
      default: return can_compute(term.first, inputs) && can_compute(term.second, inputs);
    }
  }

 private:
  TermId record_of(TermId address) const {
    while (address != kNone && flow_[address].form == Form::Member) address = flow_[address].first;
    return address;
  }

  /// The hook reads it before the step does, and even if the step would not have.
  bool is_safe_to_read(TermId address) const {
    const TermId record = record_of(address);
    if (record == kNone) return false;
    return flow_[record].form == Form::Address || effects_.references.contains(record) ||
           (flow_[record].form == Form::Load && std::ranges::any_of(step_.accesses, [&](const host::Access& access) {
              return access.is_certain && record_of(access.address) == record;
            }));
  }

  bool add_input(TermId input, TermId address, std::map<TermId, std::string>& inputs) const {
    const int variable = static_cast<int>(flow_[address].number);
    if (variable == effects_.this_variable && input != address) {
      inputs[input] = "this";
      return true;
    }
    const VarDecl* declared = flow_.declaration_of(variable);
    if (declared == nullptr || !is_visible(declared)) return false;
    const QualType type = declared->getType();
    const bool is_indirect = type->isReferenceType() || (isa<ParmVarDecl>(declared) && is_aggregate(type));
    const bool wants_address = (input == address) != is_indirect;
    const bool is_passable = wants_address ? is_aggregate(type.getNonReferenceType()) || is_indirect
                                           : input != address && (type->isPointerType() || type->isIntegerType());
    if (!is_passable || (wants_address && declared->getStorageClass() == SC_Register)) return false;
    const bool is_class = type.getNonReferenceType()->getAsCXXRecordDecl() != nullptr;
    const std::string name = declared->getNameAsString();
    inputs[input] =
        wants_address ? fmt::format(fmt::runtime(is_class ? "__builtin_addressof({})" : "&{}"), name) : name;
    return true;
  }

  /// Whether its bare name means it just before the step.
  bool is_visible(const VarDecl* variable) const {
    const SourceManager& sources = flow_.program.sources();
    const Position declared = position_of(sources, variable->getLocation());
    const bool is_before = declared.file != step_.begin.file ||
                           std::pair(declared.line, declared.column) < std::pair(step_.begin.line, step_.begin.column);
    return is_before && variable->getIdentifier() != nullptr && !variable->isImplicit() &&
           !variable->getType().isVolatileQualified() && !effects_.qualified.contains(variable);
  }

  const Effects& effects_;
  const FlowBuilder& flow_ = effects_.flow;
  const host::Step& step_;
};

}  // namespace

std::vector<std::string> choose_inputs(const Effects& effects, host::Step& step) {
  const Chooser chooser(effects, step);
  std::map<TermId, std::string> inputs;
  for (host::Access& access : step.accesses) {
    if (access.address == kNone || access.bytes == 0 || effects.flow[access.address].form == Form::Address) continue;
    std::map<TermId, std::string> more = inputs;
    access.is_computable = chooser.can_compute(access.address, more) && more.size() <= kMostInputs;
    if (access.is_computable) inputs = std::move(more);
  }
  std::vector<std::string> texts;
  for (const auto& [term, text] : inputs) {
    step.inputs.push_back(term);
    texts.push_back(text);
  }
  return texts;
}

}  // namespace acctune::frontend
