// Tells the instances of a template apart in the host compiler's terms. include/acctune/instances.h is the other half.
#pragma once

#include "frontend/editor.h"

namespace acctune::frontend {

struct Selector {
  std::string expression;           ///< The key of the instance in which it is evaluated.
  std::vector<std::uint64_t> keys;  ///< One for each function, in order. Two are equal if nothing tells them apart.
};

class Instances {
 public:
  Instances(const Program& program, Editor& editor) : program_(program), editor_(editor) {}

  /// The functions are instances of one template.
  Selector select(const std::vector<const FunctionDecl*>& functions);

  bool is_needed() const { return is_needed_; }
  /// What gives types their keys, for the end of the file.
  const std::string& registrations() const { return registrations_; }

 private:
  /// A template parameter as the template spells it, with its argument in one instance.
  struct Binding {
    std::string text;
    TemplateArgument argument;
  };

  std::vector<Binding> bindings_in(const DeclContext* scope) const;
  std::uint64_t key_of(const TemplateArgument& argument);
  std::uint64_t key_of(QualType type);
  std::uint64_t key_of_local(const TagDecl* type);
  std::uint64_t give_key(const std::string& type);

  const Program& program_;
  Editor& editor_;
  bool is_needed_ = false;
  std::map<std::string, std::uint64_t> given_;
  std::set<SourceLocation> marked_;
  std::string registrations_;
};

}  // namespace acctune::frontend
