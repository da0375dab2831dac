// The C file that goes with a rewritten Fortran source. It holds what Fortran cannot say: static data with addresses,
// a constructor, and the calls of the runtime's C interface, with one function for each directive.
#pragma once

#include "frontend/common/runtime_calls.h"
#include "frontend/fortran/device/device_code.h"
#include "frontend/fortran/editor.h"
#include "frontend/fortran/values.h"

namespace acctune::frontend::fortran {

/// A block in the Fortran source that has a directive's values, and calls the companion with them.
struct Visit {
  int number = 0;
  std::string function;
  std::string array;

  /// `words` is the size of the array.
  Lines open(const HostValues& values, int words) const;
  std::string call() const;
  std::string call_end() const;
};

class Companion {
 public:
  explicit Companion(const Program& program);

  const std::string& key() const { return key_; }
  bool has_visits() const { return visits_ > 0; }
  Visit new_visit();
  /// Returns an expression for the new site.
  std::string add_site(int line, const Unit* unit);
  /// The statements have the values as `v`. Those of `at_end` are for Visit::call_end.
  void define(const Visit& visit, const std::string& statements, const std::string& at_end = {});
  /// They run before the program does.
  void at_start(const std::string& statements) { start_ += "  " + statements + '\n'; }

  std::string text(const ir::Module& module, const std::vector<Global>& globals) const;

 private:
  const Program& program_;
  std::string key_;  ///< Sets the file's functions apart from those of any other.
  int visits_ = 0;
  ModuleText module_text_;
  std::string functions_;
  std::string start_;
};

/// The directive with C expressions in place of those of its own that the runtime needs.
directive::Directive in_c(const Program& program, const Construct& construct, HostValues& values);

}  // namespace acctune::frontend::fortran
