#include <gmock/gmock.h>

#include "common/workspace.h"
#include "database/database.h"

namespace acctune::test {
namespace {

using database::Database;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class DbCommands : public testing::Test, protected Workspace {
 protected:
  DbCommands() {
    add("acctune.db", "aaa111", "a.c:3");
    add("other.db", "bbb222", "a.c:30");
  }

  void add(const std::string& file, const std::string& region, const std::string& place) const {
    const Database database(path(file), Database::IfMissing::Create);
    const database::Key key{region, {"Card", "sm_90"}, {64, 8}};
    database.add_winner({key, place, "0 gang", Microseconds(20), "seq", Microseconds(30), Microseconds(4000)});
    database.add_trials(key, std::vector<database::Trial>{{"0 vector(8)", database::Verdict::Hung, {}, "too slow"}});
  }

  std::string output_of(const Words& words) const {
    const Outcome outcome = acctune(words);
    EXPECT_TRUE(succeeded(outcome));
    return outcome.output;
  }

  std::string error_of(const Words& words) const {
    const Outcome outcome = acctune(words);
    EXPECT_EQ(outcome.exit_status, 1);
    return outcome.errors;
  }
};

TEST_F(DbCommands, MergeListAndShow) {
  output_of({"db", "merge", "other.db", "acctune.db"});
  EXPECT_THAT(output_of({"db", "list"}),
              testing::ContainsRegex("a.c:30 +bbb222 +Card +64x8 +4.00 ms +20.0 us +1 +0 gang"));
  EXPECT_THAT(output_of({"db", "show", "src/a.c:3"}),
              AllOf(HasSubstr("aaa111"), HasSubstr("too slow"), Not(HasSubstr("bbb"))));
  EXPECT_THAT(output_of({"db", "show", "a.c"}), AllOf(HasSubstr("aaa111"), HasSubstr("bbb222")));
  EXPECT_THAT(output_of({"db", "show", "bb"}), Not(HasSubstr("aaa111")));
  EXPECT_THAT(error_of({"db", "show", "b.c"}), HasSubstr("no record of 'b.c'"));
}

TEST_F(DbCommands, OutputThatIsLostIsAnError) {
  const Outcome outcome = run({"sh", "-c", "\"$0\" db list > /dev/full", ACCTUNE_PROGRAM});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("standard output"));
}

TEST_F(DbCommands, ExportImportAndPrune) {
  output_of({"db", "export", "--format", "t4", "all.json"});
  output_of({"db", "export", "all.json"});
  output_of({"db", "import", "--db", "copy.db", "all.json"});
  EXPECT_EQ(output_of({"db", "export", "--db", "copy.db"}), read("all.json"));
  output_of({"db", "prune", "small.db"});
  EXPECT_THAT(output_of({"db", "show", "--db", "small.db"}), AllOf(HasSubstr("0 gang"), Not(HasSubstr("hung"))));
  EXPECT_THAT(output_of({"db", "show"}), HasSubstr("hung"));
}

TEST_F(DbCommands, TrialsAsT4Results) {
  output_of({"db", "merge", "other.db"});
  Database(path("acctune.db"), Database::IfMissing::Fail)
      .add_trials(
          {"aaa111", {"Card", "sm_90"}, {64, 8}},
          std::vector<database::Trial>{{"0*1 gang work(4); fold", database::Verdict::Verified, Microseconds(250)}});
  std::string results = output_of({"db", "export", "--format", "t4", "--region", "a.c:3"});
  std::erase_if(results, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_THAT(results,
              AllOf(testing::StartsWith(R"({"schema_version":"1.0.0","results":[{"configuration":{"region":"aaa111")"),
                    Not(HasSubstr("bbb222"))));
  EXPECT_THAT(results,
              HasSubstr(R"("fold":1,"loop0*1.gang":1,"loop0*1.position":1,"loop0*1.work":4,"loop0.position":0,)"
                        R"("loop0.vector":0},"times":{"runtimes":[0.25]},"invalidity":"correct","correctness":1,)"
                        R"("measurements":[{"name":"time","value":0.25,"unit":"ms"}])"));
  EXPECT_THAT(results,
              HasSubstr(R"("loop0.vector":8},"times":{"runtimes":[]},"invalidity":"timeout","correctness":0)"));
}

TEST_F(DbCommands, FastMathWinnersAreTakenOnlyOnRequest) {
  Database(path("other.db"), Database::IfMissing::Fail)
      .add_winner({{"fff", {"Card", "sm_90"}, {8}}, "f.c:1", "0 gang; fast-math"});
  output_of({"db", "export", "--db", "other.db", "other.json"});
  for (Words words :
       {Words{"db", "merge", "other.db", "--db", "m.db"}, {"db", "import", "other.json", "--db", "i.db"}}) {
    const Words list = {"db", "list", "--db", words.back()};
    EXPECT_THAT(acctune(words).errors, HasSubstr("f.c:1 uses fast math"));
    EXPECT_THAT(output_of(list), AllOf(HasSubstr("a.c:30"), Not(HasSubstr("f.c:1"))));
    words.emplace_back("--fast-math");
    output_of(words);
    EXPECT_THAT(output_of(list), HasSubstr("f.c:1"));
  }
}

TEST_F(DbCommands, UsersTextStaysText) {
  const std::string place = "'); DROP TABLE winners; --\"$(x)\033[2J.c:1";
  add("acctune.db", "ccc333", place);
  output_of({"db", "export", "all.json"});
  output_of({"db", "import", "--db", "copy.db", "all.json"});
  EXPECT_EQ(Database(path("copy.db"), Database::IfMissing::Fail).winners().at(1).place, place);
  EXPECT_THAT(output_of({"db", "list"}), HasSubstr(R"x(DROP TABLE winners; --"$(x)\x1b[2J.c:1)x"));
}

TEST_F(DbCommands, AnotherDatabaseIsNotOverwritten) {
  Database(path("runs.db"), Database::IfMissing::Create).add_run({"a.c", "Card"});
  const std::string before = read("other.db") + read("runs.db");
  EXPECT_THAT(error_of({"db", "prune", "other.db"}), HasSubstr("acctune db prune --db other.db"));
  EXPECT_THAT(error_of({"db", "prune", "runs.db"}), HasSubstr("holds trials or runs"));
  EXPECT_THAT(error_of({"db", "export", "other.db"}), HasSubstr("overwrite the database other.db"));
  EXPECT_EQ(read("other.db") + read("runs.db"), before);

  output_of({"db", "prune", "--db", "other.db", "./other.db"});
  EXPECT_THAT(error_of({"db", "export", "other.db"}), HasSubstr("overwrite"));
  output_of({"db", "prune", "other.db"});
  EXPECT_THAT(output_of({"db", "list", "--db", "other.db"}), HasSubstr("aaa111"));
}

TEST_F(DbCommands, AFailedAdditionSaysWhyAndMakesNoDatabase) {
  output_of({"db", "export", "--format", "t4", "t4.json"});
  write("list.json", "[]");
  EXPECT_THAT(error_of({"db", "merge", "--db", "new.db", "other.db", "absent.db"}), HasSubstr("absent.db"));
  EXPECT_THAT(error_of({"db", "import", "--db", "new.db", "t4.json"}), HasSubstr("T4 results"));
  EXPECT_THAT(error_of({"db", "import", "--db", "new.db", "list.json"}), HasSubstr("not what 'acctune db export'"));
  EXPECT_THAT(error_of({"db", "import", "--db", "new.db", "other.db"}), HasSubstr("acctune db merge"));
  EXPECT_FALSE(has("new.db"));
}

TEST_F(DbCommands, AMistakeChangesNothing) {
  write("notes.txt", "These are not records of any kind, and are worth keeping.");
  const std::string before = read("acctune.db") + read("notes.txt");
  EXPECT_THAT(error_of({"db", "merge", "other.db", "absent.db"}), HasSubstr("absent.db"));
  EXPECT_THAT(error_of({"db", "import", "notes.txt"}), HasSubstr("notes.txt"));
  EXPECT_THAT(error_of({"db", "prune", "notes.txt"}), HasSubstr("notes.txt"));
  EXPECT_THAT(error_of({"db", "export", "notes.txt"}), HasSubstr("not an earlier export"));
  EXPECT_THAT(error_of({"db", "export", "acctune.db"}), HasSubstr("overwrite"));
  EXPECT_THAT(error_of({"db", "list", "--db", "absent.db"}), HasSubstr("absent.db"));
  EXPECT_THAT(error_of({"apply"}), HasSubstr("no finished tuning run"));
  EXPECT_EQ(read("acctune.db") + read("notes.txt"), before);
  EXPECT_FALSE(has("absent.db"));
}

}  // namespace
}  // namespace acctune::test
