#include "analysis/integer_system.h"

#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/local_space.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <memory>

namespace acctune::analysis {
namespace {

/// Past this much work on one system, isl gives up and we assume a solution.
constexpr unsigned long kMostOperations = 200'000;

using Context = std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)>;

Context make_context() {
  Context context(isl_ctx_alloc(), isl_ctx_free);
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), kMostOperations);
  return context;
}

}  // namespace

bool IntegerSystem::may_have_solution() const {
  std::map<AtomId, int> columns;
  for (const auto* list : {&zeros, &non_negatives}) {
    for (const Polynomial& constraint : *list) {
      for (const AtomId id : constraint.atoms()) columns.emplace(id, static_cast<int>(columns.size()));
    }
  }

  const Context context = make_context();
  isl_basic_set* set = isl_basic_set_universe(isl_space_set_alloc(context.get(), 0, columns.size()));
  for (const auto* list : {&zeros, &non_negatives}) {
    for (const Polynomial& constraint : *list) {
      if (constraint.degree() > 1) continue;
      isl_local_space* space = isl_basic_set_get_local_space(set);
      isl_constraint* row =
          list == &zeros ? isl_constraint_alloc_equality(space) : isl_constraint_alloc_inequality(space);
      for (const auto& [monomial, coefficient] : constraint.terms()) {
        isl_val* value = isl_val_int_from_si(context.get(), coefficient);
        row = monomial.empty()
                  ? isl_constraint_set_constant_val(row, value)
                  : isl_constraint_set_coefficient_val(row, isl_dim_set, columns.at(monomial.front()), value);
      }
      set = isl_basic_set_add_constraint(set, row);
    }
  }
  const isl_bool empty = isl_basic_set_is_empty(set);
  isl_basic_set_free(set);
  return empty != isl_bool_true;
}

}  // namespace acctune::analysis
