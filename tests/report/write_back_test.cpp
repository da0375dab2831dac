#include "report/write_back.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

namespace acctune::report {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class WriteBack : public testing::Test {
 protected:
  ir::SourceFile save(const std::string& bytes, const std::string& name = "main.c") const {
    const fs::path path = root() / name;
    fs::create_directories(path.parent_path());
    write_file(path, bytes);
    return {name, path, content_hash(bytes)};
  }

  static ir::DirectiveSite site(int line, bool combined = false, const std::string& name = "main.c") {
    return {.position = {FileName(name), line, 1}, .combined = combined, .editable = true};
  }

  /// gang vector and vector_length(128) on a combined directive.
  static ir::DirectiveEdits flat(int line, const std::string& name = "main.c") {
    return {.construct = site(line, true, name),
            .sizes = ir::SizeEdit{.lanes = 128},
            .loops = {{.site = site(line, true, name), .levels = {.gang = true, .vector = true}}}};
  }

  Rewrite rewrite(const std::string& bytes, const std::vector<ir::DirectiveEdits>& edits) const {
    return rewrite_sources(std::vector{save(bytes)}, edits);
  }

  std::string rewritten(const std::string& bytes, const ir::DirectiveEdits& edits) const {
    return rewrite(bytes, {edits}).files.at(0).after;
  }

  void expect_gcc_accepts(const std::string& bytes) const {
    const Outcome gcc = run({.arguments = {"gcc", "-fopenacc", "-c", "-o", "/dev/null", save(bytes).absolute_path}});
    EXPECT_TRUE(gcc.succeeded()) << gcc.errors << bytes;
  }

  const fs::path& root() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

TEST_F(WriteBack, ChangesOnlyTuningClausesAndNeverStacksThem) {
  const std::vector<std::pair<std::string, std::string>> directives = {
      {"#pragma acc parallel loop", "#pragma acc parallel loop gang vector vector_length(128)"},
      {"\t# pragma  acc parallel loop  worker,  pcopy ( a[0 : N] ), num_gangs(G) // why",
       "\t# pragma  acc parallel loop  gang vector,  pcopy ( a[0 : N] ), vector_length(128) // why"},
      {"#pragma acc parallel loop gang \\\n  copy(SECTION(a, 1)) \\\n  num_gangs(2) worker \\\n  num_workers(4)",
       "#pragma acc parallel loop gang vector \\\n  copy(SECTION(a, 1)) \\\n  vector_length(128)"},
      {"#pragma acc parallel loop gang /* a, b */ worker /* c */ tile(2) if(x)",
       "#pragma acc parallel loop gang vector vector_length(128) /* a, b */  /* c */ if(x)"},
      {"#pragma acc parallel loop gang(static:4)private(t)",
       "#pragma acc parallel loop gang(static:4) vector vector_length(128) private(t)"},
      {"#pragma acc parallel loop vector_length( 128 ) vector,gang",
       "#pragma acc parallel loop vector_length( 128 ) vector,gang"},
      {"#pragma acc parallel loop dtype(nvidia) worker async dtype(*) vector_length(4)",
       "#pragma acc parallel loop gang vector vector_length(128) dtype(nvidia) async dtype(*) vector_length(4)"},
  };
  for (const auto& [before, after] : directives) {
    EXPECT_EQ(rewritten("{\n" + before + "\nfor", flat(2)), "{\n" + after + "\nfor");
    EXPECT_EQ(rewritten("{\n" + after + "\nfor", flat(2)), "{\n" + after + "\nfor");
  }
}

TEST_F(WriteBack, CollapsingMovesInnerClausesOut) {
  const std::string head = "double f(double a[9][9]) {\n  double s = 0, t, u, m = 0;\n";
  const std::string tail =
      "    for (int j = 0; j < 9; j++) t = u = a[i][j], s += t, m = m > u ? m : u;\n  return s;\n}";
  const ir::DirectiveEdits edits = {
      .construct = site(3, true),
      .loops = {{.site = site(3, true),
                 .levels = {.gang = true},
                 .collapse = 2,
                 .privates = {"t", "u"},
                 .reductions = {{ir::Reducer::Add, "s"}}},
                {.site = site(5), .absorbed = true, .reductions = {{ir::Reducer::Max, "m"}}}}};
  const std::string after = rewritten(head +
                                          "  #pragma acc parallel loop reduction(+:s)\n"
                                          "  for (int i = 0; i < 9; i++)\n"
                                          "    #pragma acc loop vector private(t) reduction(+:s) // inner\n" +
                                          tail,
                                      edits);
  EXPECT_EQ(after, head +
                       "  #pragma acc parallel loop gang collapse(2) reduction(+:s) private(t, u) reduction(max:m)\n"
                       "  for (int i = 0; i < 9; i++)\n"
                       "    // inner\n" +
                       tail);
  expect_gcc_accepts(after);
}

TEST_F(WriteBack, ANewDirectiveFollowsTheFilesHabits) {
  const auto program = [](const std::string& kernels, const std::string& loop) {
    return "\xEF\xBB\xBF/* \xE9 */ void f(int a[9]) {\r\n" + kernels + "\r\n\t{\r\n" + loop +
           "\t\tfor (int i = 0; i < 9; i++) a[i] = 0;\r\n\t}\r\n}";
  };
  const ir::DirectiveEdits edits = {.construct = site(2),
                                    .loops = {{.loop = site(4).position,
                                               .site = {.editable = true},
                                               .levels = {.gang = true, .vector = true},
                                               .sizes = {.lanes = 64},
                                               .tile = {0},
                                               .promise = ir::Promise::Independent}}};
  const std::string added = "#pragma acc loop independent gang vector(64) tile(*)\r\n";
  EXPECT_EQ(rewritten(program("#pragma acc kernels", ""), edits), program("#pragma acc kernels", added));
  EXPECT_EQ(rewritten(program("\t#pragma acc kernels", ""), edits), program("\t#pragma acc kernels", "\t\t" + added));
  expect_gcc_accepts(program("#pragma acc kernels", added));
}

TEST_F(WriteBack, WhatMacrosHideIsLeftAndReported) {
  const std::string source = "ACC(parallel loop)\n#pragma acc parallel loop LEVELS\n";
  const Rewrite result = rewrite(source, {flat(1), flat(2)});
  EXPECT_EQ(result.files.at(0).after, source);
  EXPECT_EQ(result.notes.size(), 2);
  EXPECT_THAT(render(result.notes.at(0)), HasSubstr("main.c:1:1: note: this directive comes from a macro"));
  EXPECT_THAT(render(result.notes.at(1)), HasSubstr("main.c:2:1: note: a macro hides clauses"));
}

TEST_F(WriteBack, TheFirstOfTwoDisagreeingEditsWins) {
  ir::DirectiveEdits other = flat(1);
  other.sizes->lanes = 32;
  const Rewrite result = rewrite("#pragma acc parallel loop\n", {flat(1), other, flat(1)});
  EXPECT_THAT(result.notes, ElementsAre(testing::Field(&Diagnostic::message, HasSubstr("different clauses"))));
  EXPECT_THAT(result.files.at(0).after, HasSubstr("vector_length(128)"));
}

TEST_F(WriteBack, AnEditedFileIsRefused) {
  const Rewrite result = rewrite("#pragma acc parallel loop\n", {flat(1)});
  const ir::SourceFile edited = save("// newer\n");
  const auto says_changed = testing::ThrowsMessage<UserError>(HasSubstr("main.c has changed"));
  EXPECT_THAT([&] { write_in_place(result); }, says_changed);
  EXPECT_THAT([&] { rewrite_sources(std::vector{result.files[0].source}, {}); }, says_changed);
  EXPECT_EQ(read_file(edited.absolute_path), "// newer\n");
}

TEST_F(WriteBack, CopiesKeepTheirNamesUnlessTheyClash) {
  const fs::path out = root() / "tuned";
  const std::vector apart = {save("a", "src/a.c"), save("k", "src/detail/k.h"), save("b", "lib/b.c")};
  EXPECT_THAT(write_copies(rewrite_sources(apart, {}), out), ElementsAre(out / "a.c", out / "detail/k.h", out / "b.c"));
  const std::vector namesakes = {save("a", "src/a.c"), save("other", "lib/a.c")};
  EXPECT_THAT(write_copies(rewrite_sources(namesakes, {}), out), ElementsAre(out / "src/a.c", out / "lib/a.c"));
  EXPECT_EQ(read_file(out / "lib/a.c"), "other");
  EXPECT_THROW(write_copies(rewrite_sources(std::vector{apart[0]}, {}), root() / "src"), UserError);
}

TEST_F(WriteBack, PatchAndGitBothApplyThePatch) {
  const std::string name = "my \"odd\" file.c";
  for (const std::vector<std::string>& tool : {std::vector<std::string>{"patch", "-p1"}, {"git", "apply"}}) {
    const std::vector files = {save("\xEF\xBB\xBF// \xE9\r\n#pragma acc parallel loop\r\nfor", name),
                               save("#pragma acc parallel loop\n", "sub/b.c")};
    const Rewrite result = rewrite_sources(files, std::vector{flat(2, name), flat(1, "sub/b.c")});
    write_file(root() / "tuned.patch", to_patch(result));
    const Outcome outcome = run({.arguments = tool, .folder = root(), .input = root() / "tuned.patch"});
    EXPECT_TRUE(outcome.succeeded()) << outcome.output << outcome.errors;
    for (const RewrittenFile& file : result.files) {
      EXPECT_NE(file.after, file.before);
      EXPECT_EQ(read_file(file.source.absolute_path), file.after) << tool[0];
    }
  }
}

}  // namespace
}  // namespace acctune::report
