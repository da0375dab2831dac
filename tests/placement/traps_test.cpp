// Each file in tests/programs/placement_traps holds a hazard. Its first comment says what must become of it:
//   Run with: INPUT; INPUT...   every placement must give the original's output on each. The first is analysed.
//   Database cuts: FACTOR       of the bytes that move on the first input; likewise "Patch cuts".
//   Patch has: TEXT; TEXT...    or "Refused: TEXT", which is part of the reason for an unchanged source.
// NAME.more.c or .f90 is a second source, and NAME.unseen.c is compiled by gcc.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "placement/placed_program.h"

namespace acctune::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Words split(const std::string& text, std::string_view separator) {
  Words parts;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(text.substr(begin, end - begin));
    begin = end + separator.size();
  }
  return parts;
}

Words entries(const std::string& text, const std::string& label) {
  const size_t at = text.find(label + ": ");
  if (at == std::string::npos) return {};
  const size_t begin = at + label.size() + 2;
  return split(text.substr(begin, std::min(text.find('\n', begin), text.find(" */", begin)) - begin), "; ");
}

Words trap_names() {
  Words names;
  for (const fs::path& file : fs::directory_iterator(in_repository("tests/programs/placement_traps")))
    if (file.extension() != ".h" && file.extension() != ".inc" && (has_fortran() || !is_fortran(file)) &&
        !file.stem().has_extension())
      names.push_back(file.filename());
  std::ranges::sort(names);
  return names;
}

class Trap : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string stem = fs::path(GetParam()).stem();
    for (const fs::path& file : fs::directory_iterator(in_repository("tests/programs/placement_traps")))
      program.write(file.filename(), read_file(file));
    text = program.read(GetParam());
    for (const std::string& input : entries(text, "Run with")) inputs.push_back(split(input, " "));
    Words sources{GetParam()};
    Words others;
    for (const char* ending : {".more.c", ".more.f90"})
      if (program.has(stem + ending)) sources.push_back(stem + ending);
    if (program.has(stem + ".unseen.c")) {
      ASSERT_TRUE(succeeded(program.run({"gcc", "-c", stem + ".unseen.c", "-o", others.emplace_back("unseen.o")})));
    }
    program.analyse(sources, inputs.at(0), others);
  }

  PlacedProgram program{"nvidia"};
  std::string text;
  std::vector<Words> inputs;
};

TEST_P(Trap, ChangesNoResult) {
  ASSERT_FALSE(program.placements().empty());
  program.expect_all_agree(inputs);

  const analysis::Placement& boldest = program.boldest();
  const auto before = program.run_original(inputs[0]).profile.transferred.count();
  for (const std::string& factor : entries(text, "Database cuts"))
    EXPECT_LE(program.run_placed(boldest, inputs[0]).profile.transferred.count() * std::stoul(factor), before);
  for (const std::string& factor : entries(text, "Patch cuts"))
    EXPECT_LE(program.run_rewritten(boldest, inputs[0]).profile.transferred.count() * std::stoul(factor), before);

  std::string reasons;
  for (const analysis::Refusal& refusal : program.in_source(boldest).refusals)
    reasons += refusal.obstacle.reason + '\n';
  const std::string rewritten = program.rewritten(boldest);
  for (const std::string& directive : entries(text, "Patch has"))
    EXPECT_THAT(rewritten, HasSubstr((is_fortran(GetParam()) ? "!$acc " : "#pragma acc ") + directive + '\n'))
        << reasons;
  for (const std::string& reason : entries(text, "Refused")) {
    EXPECT_THAT(reasons, HasSubstr(reason));
    EXPECT_TRUE(program.in_source(boldest).edits.empty()) << rewritten;
  }
}

INSTANTIATE_TEST_SUITE_P(Placement, Trap, testing::ValuesIn(trap_names()),
                         [](const auto& trap) { return fs::path(trap.param).stem().string(); });

}  // namespace
}  // namespace acctune::test
