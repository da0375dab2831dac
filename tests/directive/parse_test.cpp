#include "directive/parse.h"

#include <random>

#include <gmock/gmock.h>

#include "directive/print.h"

namespace acctune::directive {
namespace {

using testing::HasSubstr;

Position locate(size_t offset) { return {FileName("absent.c"), 7, static_cast<int>(offset) + 1}; }

Directive parsed(std::string_view text, Dialect dialect = Dialect::C) {
  std::vector<Diagnostic> warnings;
  return parse(text, dialect, locate, warnings);
}

std::string reprinted(std::string_view text, Dialect dialect = Dialect::C) {
  return to_string(parsed(text, dialect), dialect);
}

std::string warnings_of(std::string_view text) {
  std::vector<Diagnostic> warnings;
  parse(text, Dialect::C, locate, warnings);
  std::string all;
  for (const Diagnostic& warning : warnings) all += render(warning);
  return all;
}

std::string error_of(std::string_view text, Dialect dialect = Dialect::C) {
  try {
    return "accepted: " + reprinted(text, dialect);
  } catch (const UserError& error) {
    return error.what();
  }
}

const std::vector<std::string> kStandard = {
    "parallel loop gang(dim:2, static:*) worker vector collapse(force:2) reduction(max:a, b[0:n]) private(t)",
    "parallel num_gangs(4, n / 2, 2) num_workers(2) vector_length(128) firstprivate(x) default(present) self",
    "kernels loop independent gang(n) vector(16) tile(*, 8) async(q + 1) wait(1, 2) if(n > 0 ? a : b)",
    "serial copy(s.a[0:n], p->next->v[:]) copyin(readonly:this[0:1]) copyout(zero:b[i][0:m]) no_create(c)",
    "data present((*p)[0:n], v.data()[0:v.size()], ns::table) deviceptr(d) attach(s.p) async",
    "enter data create(zero:a[lo > 0 ? lo : 0:std::min(n, 1'000)]) wait(devnum:1:2, 3)",
    "exit data delete(a) detach(s.p) finalize",
    "host_data use_device(a, b) if_present",
    "update self(a[1:2]) device(b) if_present",
    "declare device_resident(a) link(b)",
    "cache(readonly:a[i - 1:3])",
    "atomic capture",
    "routine(f) gang(dim:2) bind(\"a,b)\") nohost",
    "wait",
    "wait(1) async(2)",
    "init device_type(nvidia, host) device_num(0)",
    "shutdown",
    "set default_async(3) if(c == ')')",
    "loop gang device_type(nvidia) vector device_type(*) seq",
};

TEST(Parse, StandardFormsPrintAsWrittenWithoutWarnings) {
  for (const std::string& text : kStandard) {
    EXPECT_EQ(reprinted(text), text);
    EXPECT_EQ(warnings_of(text), "") << text;
  }
}

TEST(Parse, SectionsKeepTheirPartsAndOffsets) {
  const std::string text = "data copy( g->rows[k].cells[ lo : n ][:m][j], x )";
  const Variable variable = parsed(text).clauses.at(0).variables.at(0);
  EXPECT_EQ(variable.root.text, "g");
  EXPECT_EQ(variable.base.text, "g->rows[k].cells");
  ASSERT_EQ(variable.subscripts.size(), 3);
  EXPECT_EQ(variable.subscripts[0].lower->offset, text.find("lo"));
  EXPECT_EQ(variable.subscripts[0].upper->text, "n");
  EXPECT_FALSE(variable.subscripts[1].lower);
  EXPECT_FALSE(variable.subscripts[2].is_range);
}

TEST(Parse, OtherSpellingsBecomeTheStandardOnes) {
  EXPECT_EQ(reprinted("kernels\tpcopyin (a), present_or_create(b),dtype(NVIDIA)"),
            "kernels copyin(a) create(b) device_type(nvidia)");
  EXPECT_EQ(reprinted("loop gang(num:4), worker(num : 2) vector(length:8)"), "loop gang(4) worker(2) vector(8)");
  EXPECT_EQ(reprinted("update host(a) wait(queues:1)"), "update self(a) wait(1)");
  EXPECT_EQ(reprinted("loop reduction(-:x)"), "loop reduction(+:x)");
}

TEST(Parse, ToleratedFormsWarn) {
  EXPECT_THAT(warnings_of("data pcopy(a)"), HasSubstr("absent.c:7:6: warning: 'pcopy' is an obsolete"));
  EXPECT_THAT(warnings_of("loop reduction(-:x)"), HasSubstr("taken as '+'"));
  EXPECT_THAT(warnings_of("parallel loop gang(64)"), HasSubstr("only under 'kernels'"));
  EXPECT_THAT(warnings_of("routine"), HasSubstr("taken as 'seq'"));
}

TEST(Parse, Fortran) {
  const Dialect fortran = Dialect::Fortran;
  EXPECT_EQ(reprinted("PARALLEL LOOP Reduction(.NEQV.:f) COPY(g%u(1:n, :, k), /blk/)", fortran),
            "parallel loop reduction(.neqv.:f) copy(g%u(1:n, :, k), /blk/)");
  EXPECT_EQ(parsed("data copy(g(i)%u(1:n, :))", fortran).clauses.at(0).variables.at(0).base.text, "g(i)%u");
  EXPECT_EQ(reprinted("EndKernels Loop", fortran), "end kernels loop");
  EXPECT_THAT(error_of("data copy(a(1:n:2))", fortran), HasSubstr("stride"));
  EXPECT_THAT(error_of("end data copy(a)", fortran), HasSubstr("not a clause of 'end data'"));
  EXPECT_THAT(error_of("end parallel"), HasSubstr("unknown OpenACC directive"));
}

TEST(Parse, ErrorsSayWhereAndWhy) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"parallel loop colapse(2)", "absent.c:7:15: error: unknown clause 'colapse' on 'parallel loop'"},
      {"parallel loop colapse(2)", "did you mean 'collapse'?"},
      {"paralel", "did you mean 'parallel'?"},
      {"enter copyin(a)", "did you mean 'enter data'?"},
      {"", "expected an OpenACC directive"},
      {"parallel gang", "'gang' is not a clause of 'parallel'"},
      {"parallel host(a)", "'host' is not a clause"},
      {"serial num_gangs(2)", "not a clause of 'serial'"},
      {"loop gang[1]", "7:10: error: 'gang[...]' is not OpenACC"},
      {"data copy(a[0:n)", "this ')' closes no '('"},
      {"data copy(a", "7:10: error: this '(' is never closed"},
      {"data copy", "expected '(' after 'copy'"},
      {"data copy(a,)", "expected a variable's name"},
      {"data copy(a + 1)", "but found '+'"},
      {"data copy(s[0:n].x)", "member of an array section"},
      {"data copy(zero:a)", "no modifier 'zero'"},
      {"loop reduction(sum)", "expected an operator"},
      {"loop reduction(/:x)", "unknown reduction operator '/'"},
      {"loop seq gang", "'gang' cannot be combined with 'seq'"},
      {"loop auto independent", "cannot be combined"},
      {"loop collapse(2) collapse(3)", "appears twice"},
      {"loop collapse(2, 3)", "takes one argument"},
      {"loop seq(1)", "takes no argument"},
      {"loop vector(size:4)", "'size:' has no meaning"},
      {"loop device_type(nvidia) private(x)", "cannot follow 'device_type'"},
      {"kernels num_gangs(1, 2)", "one on 'kernels'"},
      {"parallel default(shared)", "default(none) or default(present)"},
      {"routine gang vector", "cannot be combined"},
      {"update async", "needs a clause that names data"},
      {"wait(devnum:0)", "expected ':'"},
  };
  for (const auto& [text, words] : mistakes) EXPECT_THAT(error_of(text), HasSubstr(words)) << text;
}

TEST(Parse, DamagedTextIsRefusedOrPrintsStably) {
  std::mt19937 random(1);
  const std::string letters = "()[]:,*?\"' .x1";
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = kStandard[random() % kStandard.size()];
    text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
    if (!error_of(text).starts_with("accepted")) continue;
    ++accepted;
    EXPECT_EQ(reprinted(reprinted(text)), reprinted(text)) << text;
  }
  EXPECT_GT(accepted, 100);
}

TEST(Parse, UnexpandedTextKeepsClausesThatHoldMacros) {
  const auto directive = parse_unexpanded("parallel loop reduction(OP:x) gang", Dialect::C);
  ASSERT_TRUE(directive);
  EXPECT_EQ(directive->clauses.at(0).whole.text, "reduction(OP:x)");
  EXPECT_EQ(directive->clauses.at(1).whole.offset, 30);
  EXPECT_FALSE(parse_unexpanded("parallel loop LEVELS", Dialect::C));
}

TEST(ForDevice, OwnClausesReplaceGeneralOnes) {
  const Directive directive =
      parsed("parallel loop gang num_gangs(1) copy(a) dtype(radeon, nvidia) num_gangs(2) vector dtype(*) seq");
  EXPECT_EQ(to_string(for_device(directive, "nvidia"), Dialect::C), "parallel loop gang copy(a) num_gangs(2) vector");
  EXPECT_EQ(to_string(for_device(directive, "host"), Dialect::C), "parallel loop num_gangs(1) copy(a) seq");
  EXPECT_TRUE(for_device(parsed("set device_type(host)"), "nvidia").has(ClauseKind::DeviceType));
}

}  // namespace
}  // namespace acctune::directive
