// A database that is damaged, busy or shared never stops a program or changes its result.
#include <future>

#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using database::Connection;
using testing::HasSubstr;
using testing::Not;

class SharedDatabase : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "-o", "built"})));
    ASSERT_TRUE(succeeded(program.tune({"--exe", "built"})));
    expected = program.run({"./built"}, {{"ACCTUNE_DB", ""}}).output;
  }

  Outcome run_with(const std::string& database) const {
    return program.run({"./built"}, {{"ACCTUNE_DB", database}, {"ACCTUNE_DEBUG", "1"}});
  }

  void expect_one_warning(const Outcome& outcome, const std::string& cause) const {
    SCOPED_TRACE(cause);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.output, expected);
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("warning"), HasSubstr(cause), Not(HasSubstr("(tuned)"))));
    EXPECT_EQ(outcome.errors.find("warning"), outcome.errors.rfind("warning")) << outcome.errors;
  }

  /// A copy of the good database.
  Connection copy(const std::string& name) const {
    program.write(name, program.read("acctune.db"));
    return {program.path(name), Connection::IfMissing::Fail, {}};
  }

  TunedProgram program{kRowSums, "nvidia", 1};
  std::string expected;
};

TEST_F(SharedDatabase, AFaultCostsOneWarningAndTheTunerLeavesTheFileAlone) {
  const Connection lock = copy("locked.db");
  lock.script("BEGIN EXCLUSIVE");
  auto locked = std::async(std::launch::async, [&] { return run_with("locked.db"); });

  const std::string good = program.read("acctune.db");
  constexpr size_t kPage = 4096;
  program.write("truncated.db", good.substr(0, 2 * kPage + 100));
  program.write("corrupt.db", good.substr(0, kPage) + std::string(good.size() - kPage, 'x'));
  program.write("text.db", kRowSums);
  program.write("byte.db", "S");
  copy("newer.db").script("PRAGMA user_version = 99");
  const std::map<std::string, std::string> causes = {{"truncated.db", "malformed"},
                                                     {"corrupt.db", "malformed"},
                                                     {"text.db", "not a database"},
                                                     {"byte.db", "not a tuning database"},
                                                     {"newer.db", "format 99"}};
  for (const auto& [file, cause] : causes) {
    const std::string before = program.read(file);
    expect_one_warning(run_with(file), cause);
    const Outcome tuner = program.tune({"--exe", "built", "--db", file});
    EXPECT_EQ(tuner.exit_status, 1);
    EXPECT_THAT(tuner.errors, HasSubstr(file));
    EXPECT_TRUE(program.read(file) == before) << file;
  }
  program.write("empty.db", "");
  expect_one_warning(run_with("empty.db"), "is empty");
  expect_one_warning(run_with("missing.db"), "No such file");
  for (const std::string schedule : {"0 gang vector(4096)", "1 gang", "7 gang", "0 gang, 0 vector(32)", "'); DROP"}) {
    copy("illegal.db").query("UPDATE winners SET schedule = ?", {schedule});
    expect_one_warning(run_with("illegal.db"), schedule);
  }
  expect_one_warning(locked.get(), "locked");
}

TEST_F(SharedDatabase, SixtyFourProgramsReadWhileFourTunersWrite) {
  program.configure(2);
  std::vector<std::future<Outcome>> tuners;
  for (const std::string size : {"5", "9", "17", "70"}) {
    tuners.push_back(std::async(std::launch::async, [&, size] {
      return program.tune({"--exe", "built", "--out", "out-" + size, "--", size});
    }));
  }
  ASSERT_TRUE(program.comes_to_log("Searching", "out-5"));
  std::vector<std::future<Outcome>> readers(64);
  for (auto& reader : readers) reader = std::async(std::launch::async, [&] { return run_with("acctune.db"); });
  for (auto& reader : readers) {
    const Outcome outcome = reader.get();
    EXPECT_EQ(outcome.output, expected);
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("(tuned)"), Not(HasSubstr("warning"))));
  }
  for (auto& tuner : tuners) EXPECT_TRUE(succeeded(tuner.get()));
  const database::Database database = program.database();
  EXPECT_EQ(program.kernel_winners().size(), 5);
  EXPECT_EQ(database.runs().size(), 5);
  for (const database::Winner& winner : program.kernel_winners())
    EXPECT_GE(database.trials(winner.key).size(), winner.key.shape.at(0) == 40 ? 1 : 2);
}

}  // namespace
}  // namespace acctune::test
