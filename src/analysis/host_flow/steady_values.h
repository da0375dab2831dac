// Values and their spellings, as they are throughout some statements of one instance.
#pragma once

#include "analysis/host_flow/host_analysis.h"
#include "analysis/polynomial.h"

namespace acctune::analysis {

class SteadyValues {
 public:
  SteadyValues(const HostAnalysis& analysis, InstanceId root, std::span<const host::Step> steps);

  /// What the term is when the step evaluates it, in terms of memory that holds the same from then until the statements
  /// have ended. So two results are equal only if the values are.
  std::optional<Polynomial> value(Place place, host::TermId id);
  /// The bytes of a heap object.
  std::optional<Polynomial> size_of(ObjectId object);

  /// Source text that means, anywhere among the statements, what `text` means at the step. `terms` are what it stands
  /// for. That they are steady is for the caller to check. With `is_factor`, it will be a part of a product.
  std::optional<std::string> spell(Place place, const std::string& text, std::span<const host::TermId> terms,
                                   bool is_factor = false) const;

  /// Whether the statements declare the variable of the root's function.
  bool is_declared_inside(int variable) const { return declared_inside_.contains(variable); }
  /// Whether no other variable of the root's function has its name.
  bool is_unambiguous(const host::Variable& variable) const;
  /// Whether it is one object of one run, and not all that some place allocates.
  bool is_single(ObjectId id) const;
  const Period& period() const { return period_; }

  /// Where a variable gets its only value.
  struct Source {
    Place place;
    host::TermId term = host::kNone;
    std::string text;
  };
  std::optional<Source> source_of(const Touch& touch) const;
  /// The argument, if the object is a parameter and its instance has one caller.
  std::optional<Source> argument_of(ObjectId object) const;
  std::optional<Location> only_location(InstanceId instance, host::TermId address) const;
  /// Whether the object is a variable that lives only while the statements run.
  bool is_made_inside(ObjectId id) const;

 private:
  /// The last of several writers, such as an assignment after calloc, if it is sure to come before the reader.
  std::optional<Source> last_source(const Touch& touch, Place reader) const;
  std::optional<Source> source_in(Place writer, const Touch& touch) const;
  std::optional<Polynomial> loaded(Place place, const host::Term& load);
  std::optional<Place> allocating_step(ObjectId object) const;
  std::optional<std::string> spell_variable(Place place, int variable, bool is_factor) const;
  /// Whether a word that is no automatic variable means in front of the statements what it means in the instance.
  bool is_in_scope(InstanceId instance, std::string_view word, bool is_qualified) const;

  const HostAnalysis& analysis_;
  InstanceId root_;
  Position begin_;
  Position end_;
  Period period_;
  std::optional<Period> loop_;
  std::set<int> declared_inside_;
  std::map<std::pair<Location, bool>, AtomId> atoms_;
  int depth_ = 0;
};

}  // namespace acctune::analysis
