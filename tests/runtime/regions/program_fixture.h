#pragma once

#include <gmock/gmock.h>

#include "common/occurrences.h"
#include "common/workspace.h"

namespace acctune::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Builds and runs small C programs. The nvidia device is the stand-in.
class ProgramTest : public testing::Test {
 protected:
  explicit ProgramTest(const std::string& device = "nvidia") : workspace({{"ACC_DEVICE_TYPE", device}}) {}

  /// The first line of `text` is line 1 of p.c, though the usual headers are included.
  void build(const std::string& text, const Words& more = {}) const {
    workspace.write("usual.h", "#include <assert.h>\n#include <openacc.h>\n#include <stdio.h>\n#include <stdlib.h>\n");
    workspace.write("p.c", text);
    Words words{"cc", "-include", "usual.h", "p.c", "-o", "p"};
    words.insert(words.end(), more.begin(), more.end());
    ASSERT_TRUE(succeeded(workspace.acctune(words)));
  }

  Outcome run(const Environment& variables = {}) const {
    Outcome outcome = workspace.run({"./p"}, variables);
    EXPECT_TRUE(succeeded(outcome));
    return outcome;
  }

  /// What a run that must end with status 1 writes to standard error.
  std::string failure(const Environment& variables = {}) const {
    const Outcome outcome = workspace.run({"./p"}, variables);
    EXPECT_EQ(outcome.exit_status, 1) << "signal " << outcome.signal << '\n' << outcome.errors;
    return outcome.errors;
  }

  Workspace workspace;
};

class ProgramOnBothDevices : public testing::WithParamInterface<std::string>, public ProgramTest {
 protected:
  ProgramOnBothDevices() : ProgramTest(GetParam()) {}
};

#define ACCTUNE_ON_BOTH_DEVICES(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("nvidia", "multicore"), [](const auto& name) { return name.param; })

}  // namespace acctune::test
