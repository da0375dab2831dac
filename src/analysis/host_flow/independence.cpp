#include "analysis/host_flow/independence.h"

#include <algorithm>

namespace acctune::analysis {
namespace {

using host::Form;
using host::kNone;
using host::TermId;
using host::Use;

class Subscripts {
 public:
  Subscripts(const host::Summary& unit, std::int64_t counter) : terms_(unit.terms), counter_(counter) {}

  bool are_apart(TermId address) const {
    if (!is(address, Form::Element)) return false;
    const host::Term& element = terms_[address];
    if (is(element.first, Form::Element)) return are_apart(element.first);
    return is_own_counter(element.second) || is_row_major(element.second);
  }

 private:
  bool is(TermId id, Form form) const { return id != kNone && terms_[id].form == form; }
  bool is_own_counter(TermId id) const { return is(id, Form::Counter) && terms_[id].number == counter_; }
  bool is_constant(TermId id, std::int64_t value) const { return is(id, Form::Constant) && terms_[id].number == value; }

  bool stays_below(TermId column, TermId width) const {
    if (!is(column, Form::Counter) || !is_constant(terms_[column].first, 0) ||
        !is(terms_[column].second, Form::Subtract))
      return false;
    const host::Term& last = terms_[terms_[column].second];
    return last.first == width && is_constant(last.second, 1) && (is(width, Form::Constant) || is(width, Form::Load));
  }

  bool is_row_major(TermId index) const {
    if (!is(index, Form::Add)) return false;
    const auto fits = [&](TermId row, TermId column) {
      if (!is(row, Form::Multiply)) return false;
      const host::Term& product = terms_[row];
      return (is_own_counter(product.first) && stays_below(column, product.second)) ||
             (is_own_counter(product.second) && stays_below(column, product.first));
    };
    return fits(terms_[index].first, terms_[index].second) || fits(terms_[index].second, terms_[index].first);
  }

  const std::vector<host::Term>& terms_;
  std::int64_t counter_;
};

}  // namespace

bool is_plainly_independent(const HostAnalysis& analysis, Place loop) {
  const std::vector<host::Access>& accesses = loop.step->accesses;
  const host::Summary& unit = analysis.program.unit_of(loop.instance);
  // The loop's head comes first, and sets its counter.
  const auto head = std::ranges::find(accesses, Use::Write, &host::Access::use);
  if (head == accesses.end() || unit.terms[head->address].form != Form::Address) return false;
  const Subscripts subscripts(unit, unit.terms[head->address].number);
  return std::ranges::all_of(accesses, [&](const host::Access& write) {
    if (write.use != Use::Write || write.address == head->address) return true;
    if (unit.terms[write.address].form == Form::Address)
      return std::ranges::any_of(
          accesses, [&](const host::Access& end) { return end.use == Use::End && end.address == write.address; });
    const Objects objects = analysis.pointers.objects(loop.instance, write.address);
    return write.is_computable && subscripts.are_apart(write.address) &&
           std::ranges::all_of(accesses, [&](const host::Access& other) {
             return other.address == write.address ||
                    !intersect(objects, analysis.pointers.objects(loop.instance, other.address));
           });
  });
}

}  // namespace acctune::analysis
