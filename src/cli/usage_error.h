#pragma once

#include "support/error.h"

namespace acctune::cli {

/// The command line itself is wrong: exit status 2, where any other UserError gives 1.
class UsageError : public UserError {
 public:
  using UserError::UserError;
};

}  // namespace acctune::cli
