// A quick, seeded slice of what libFuzzer does.
#include <random>

#include <gtest/gtest.h>

#include "fuzz/parsers.h"

namespace acctune::test {
namespace {

constexpr int kMutants = 8'000;

std::string mutant_of(const std::vector<std::string>& seeds, std::mt19937& random) {
  std::string bytes = seeds[random() % seeds.size()];
  for (unsigned changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
    const size_t at = random() % bytes.size();
    const std::string& other = seeds[random() % seeds.size()];
    switch (random() % 4) {
      case 0: bytes[at] = static_cast<char>(random()); break;
      case 1: bytes[at] = static_cast<char>(bytes[at] + 1); break;
      case 2: bytes.erase(at, 1 + random() % 8); break;
      default: bytes.insert(at, other, random() % other.size(), 1 + random() % 12);
    }
  }
  return bytes;
}

void expect_robust(const FuzzedParser& parser) {
  for (const std::string& seed : parser.seeds) EXPECT_TRUE(parser.check(seed)) << seed;
  std::mt19937 random(1);
  int accepted = 0;
  for (int count = 0; count < kMutants; ++count) {
    const std::string bytes = mutant_of(parser.seeds, random);
    ASSERT_NO_THROW(accepted += static_cast<int>(parser.check(bytes))) << testing::PrintToString(bytes);
  }
  // Both ways through the parser must have been taken.
  EXPECT_GT(accepted, kMutants / 200);
  EXPECT_LT(accepted, kMutants * 9 / 10);
}

TEST(Mutants, OfDirectives) { expect_robust(directive_parser()); }
TEST(Mutants, OfSchedules) { expect_robust(schedule_parser()); }
TEST(Mutants, OfEmbeddedIr) { expect_robust(module_parser()); }
TEST(Mutants, OfHostSummaries) { expect_robust(summary_parser()); }
TEST(Mutants, OfDatabaseExports) { expect_robust(import_parser()); }

}  // namespace
}  // namespace acctune::test
