// Random host code between regions. PLACEMENT_SEEDS=N tries N programs in place of the usual few.
#include <random>

#include <fmt/format.h>

#include "placement/placed_program.h"

namespace acctune::test {
namespace {

constexpr std::string_view kRoutines = R"(#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#define ROUTINE __attribute__((unused)) static
typedef unsigned long word;
struct pair { word *first, *second; };
static word *shared, seen;

ROUTINE void mix(int n, const word *in, word *out) {
#pragma acc parallel loop copyin(in[0:n]) copy(out[0:n])
  for (int i = 0; i < n; i++) out[i] = 3 * out[i] + in[i] + 1;
}
ROUTINE void fill(int n, word *out, word value) {
#pragma acc parallel loop copyout(out[0:n])
  for (int i = 0; i < n; i++) out[i] = value + i;
}
ROUTINE void spoil(int n, word *in) {
#pragma acc parallel loop copyin(in[0:n])
  for (int i = 0; i < n; i++) in[i] = 7;
}
ROUTINE word sum(int n, const word *in) {
  word total = 0;
#pragma acc parallel loop reduction(+:total) copyin(in[0:n])
  for (int i = 0; i < n; i++) total += in[i] * (i + 1);
  return total;
}
ROUTINE void look(int n, const word *in) {
  for (int i = 0; i < n; i += 3) seen = 31 * seen + in[i];
}
ROUTINE void renew(int n, int first, word *out, const word *in) {
#pragma acc parallel loop copy(out[0:n], in[0:n])
  for (int i = first; i < n; i++) out[i] = 2 * in[i] + i;
}
ROUTINE void wrap(int n, word *v) {
  v[0] = v[n - 2];
  if (seen % 2 == 0) return;
  for (int i = 1; i < 3; i++) v[i] = 3 * v[i] + 1;
}
ROUTINE void poke(int at) { shared[at] += seen; }
ROUTINE void mix_and_peek(int n, struct pair *pair) {
  mix(n, pair->first, pair->second);
  seen += pair->second[1];
  if (seen % 3 == 0) return;
  pair->first[2] ^= seen;
}
)";

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed), is_tame_(seed % 2 == 0) {}

  std::string program() {
    const std::string body = statements(6, 0);
    return std::string(kRoutines) + fmt::format(R"(
int main(int argc, char **argv) {{
  if (argc < 3) return 2;
  const int n = atoi(argv[1]), choice = atoi(argv[2]);
  word *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), *c = calloc(n, sizeof *c), total = 0;
  word *p = choice % 2 ? a : b;
  struct pair pair = {{b, c}};
  shared = choice % 3 ? c : a;
  (void)p, (void)pair;
  for (int step = 0; step < 5; step++) {{
    mix(n, a, b);
{}  }}
  look(n, {});
  printf("%lu %lu %lu\n", seen, total, {}[n - 1]);
  return 0;
}}
)",
                                                body, array(), array());
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  /// Half of the programs keep to what directives can say, so that those are tried too.
  std::string array() { return std::array{"a", "b", "c", "p", "shared", "pair.first"}[below(is_tame_ ? 3 : 6)]; }

  std::string statements(int count, int depth) {
    std::string text;
    while (count-- > 0) text += statement(depth) + '\n';
    return text;
  }

  std::string statement(int depth) {
    const std::string x = array();
    const std::string y = array();
    const std::string other = x == "a" ? "b" : "a";
    const int k = below(4);
    switch (below(is_tame_ ? 19 : 29)) {
      case 0:
      case 1: return fmt::format("mix(n, {}, {});", x, is_tame_ && x == y ? other : y);
      case 2: return fmt::format("fill(n, {}, seen);", x);
      case 3: return fmt::format("seen += sum(n, {});", x);
      case 4: return fmt::format("seen = 5 * seen + {}[n / 2 + {}];", x, k);
      case 5: return fmt::format("{}[step + {}] += {}[1] + step;", x, k, y);
      case 6: return fmt::format("{}[{}] = seen;", x, k);
      case 7: return fmt::format("look(n, {});", x);
      case 8: return fmt::format("for (int i = {}; i < n; i++) {}[i] = {}[i] * 5 + step;", k, x, y);
      case 9: return fmt::format("if (step == choice + {}) {};", k, std::array{"break", "continue"}[k % 2]);
      case 10:
        return depth > 1 ? "poke(3);"
                         : fmt::format("if (choice > {})\n{}\nelse {{\n{}}}", k, "{" + statements(1, depth + 1) + "}",
                                       statements(2, depth + 1));
      case 11:
        return depth > 1 ? "poke(0);"
                         : fmt::format("for (int k{0} = 0; k{0} < choice % 3; k{0}++) {{\n{1}}}", depth,
                                       statements(2, depth + 1));
      case 12: return fmt::format("if (choice == {}) {}[step] ^= 1;", k, x);
      case 13:
        return fmt::format(
            "\n#pragma acc parallel loop reduction(+:total) copyin({0}[0:n])\nfor (int i = 0; i < n; i++) total += "
            "{0}[i];",
            x);
      case 14: return "seen += total;";
      case 15: return fmt::format("renew(n, {}, {}, {});", k / 3, x, y);
      case 16: return fmt::format("wrap(n, {});", x);
      case 17: return fmt::format("memset({} + {}, 0, (n - {}) * sizeof(word));", x, k / 3, k / 2);
      case 18:
        return fmt::format("if ({0} != {1}) memcpy({0}, {1}, (n - {2}) * sizeof(word));", x, x == y ? other : y, k / 2);
      case 19: return fmt::format("spoil(n, {});", x);
      case 20: return fmt::format("mix(n / 2, {} + n / 2, {});", x, y);
      case 21: return "mix_and_peek(n, &pair);";
      case 22: return "{ word *held = a; a = b; b = held; }";
      case 23: return fmt::format("p = {};", x);
      case 24: return fmt::format("memmove({} + 1, {}, {} * sizeof(word));", x, y, k + 1);
      case 25: return fmt::format("{}[0] = sum(n, {});", x, y);
      case 26: return "if (choice == 1) (void)clock();";
      case 27: return fmt::format("poke({});", k);
      default:
        return fmt::format("\n#pragma acc data {}({}[0:n])\n{{\nmix(n, {}, {});\n{}\n}}", k < 2 ? "copy" : "copyin", x,
                           y, x, k % 2 == 0 ? "look(n, " + x + ");" : "fill(n, " + y + ", 2);");
    }
  }

  std::mt19937 random_;
  bool is_tame_;
};

TEST(RandomHostCode, GivesTheSameResultsUnderEveryPlacement) {
  const char* wanted = std::getenv("PLACEMENT_SEEDS");
  const unsigned seeds = wanted != nullptr ? std::stoul(wanted) : 12;
  PlacedProgram program("nvidia");
  unsigned cut_by_database = 0;
  unsigned cut_by_directives = 0;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    const std::string source = Generator(seed).program();
    SCOPED_TRACE(fmt::format("seed {}:{}", seed, source.substr(kRoutines.size())));
    program.write("random.c", source);
    const Words tuning_input{"24", "5"};
    program.analyse({"random.c"}, tuning_input);
    program.expect_all_agree({{"16", "0"}, {"19", "1"}, {"32", "2"}, {"17", "3"}});
    const Bytes before = program.run_original(tuning_input).profile.transferred;
    if (program.run_placed(program.boldest(), tuning_input).profile.transferred < before) ++cut_by_database;
    if (program.run_rewritten(program.boldest(), tuning_input).profile.transferred < before) ++cut_by_directives;
  }
  // To refuse everything would pass the rest.
  EXPECT_GE(4 * cut_by_database, 3 * seeds);
  EXPECT_GE(4 * cut_by_directives, seeds);
}

}  // namespace
}  // namespace acctune::test
