#include "codegen/property/programs.h"

#include <array>
#include <bit>

#include <fmt/format.h>

namespace acctune::test {
namespace {

constexpr int kDeepest = 3;
constexpr std::array kCounters{"", "i", "j", "k"};
constexpr std::array kLimits{"", "n", "m", "p"};
/// The element that belongs to one iteration, at each depth, in the arrays u1, v1, u2 and so on.
constexpr std::array kCells{"0", "i", "i * 48 + j", "(i * 48 + j) * 12 + k"};
constexpr std::array kSizes{1, 48, 48, 12};
constexpr std::array kScalars{"n", "m", "p", "total", "peak", "last", "flag"};

/// What the statements of one loop's body may use.
struct Scope {
  int depth = 0;
  std::vector<std::string> values;  ///< Integer expressions that no iteration of an inner loop changes.
  std::vector<std::string> sums;    ///< Variables that may only be added to.
};

class Writer {
 public:
  Writer(Dice& dice, bool has_narrow_grid)
      : dice_(dice),
        has_narrow_grid_(has_narrow_grid),
        is_kernels_(dice.chance(35)),
        reduces_array_(dice.chance(20)),
        declares_sums_(dice.chance(60)) {}

  std::string region() {
    std::string text = fmt::format(
        "#pragma acc {} copy(total, peak, last, flag, weight){}\n{{\n", is_kernels_ ? "kernels" : "parallel",
        dice_.pick({"", "", "", " num_gangs(3)", " vector_length(96)", " num_workers(3) vector_length(32)"}));
    Scope scope{.values = {"n", "7"}, .sums = {"total"}};
    for (int nests = dice_.pick({1, 1, 2}); nests > 0; --nests) text += outermost(scope);
    return text + pattern() + "}\n";
  }

 private:
  /// Code that one of the transformations is made for.
  std::string pattern() {
    switch (dice_.below(8)) {
      case 6:
      case 7: return components();
      case 0:
      case 1: return stencil();
      case 2: return transposition();
      case 3: return row_sums();
      default: return contraction();
    }
  }

  std::string fresh(const char* stem) { return fmt::format("{}{}", stem, ++names_); }
  std::string any(const std::vector<std::string>& words) { return words[dice_.below(words.size())]; }

  std::string value(const Scope& scope) {
    std::string first = any(scope.values);
    const std::string second = any(scope.values);
    switch (dice_.below(5)) {
      case 0: return fmt::format("in[({} * 3 + {}) & 63]", first, second);
      case 1: return fmt::format("({} + 2 * {}) % 17", first, second);
      case 2: return fmt::format("clip({}, {})", first, second);
      case 3: return fmt::format("in[({}) % 64]", kCells.at(scope.depth));
      default: return first;
    }
  }

  std::string outermost(Scope& scope) {
    switch (dice_.below(8)) {
      case 0:
        return fmt::format("for (int step = 0; step < 2; step++) {{\n{}u0[0] += step + u1[1];\n}}\n", loop(scope));
      case 1: return fmt::format("if (in[n & 63] % 4) {{\n{}}}\n", loop(scope));
      case 2: {
        const std::string name = fresh("base");
        scope.values.push_back(name);
        return fmt::format("const long {} = {} % 5;\n{}", name, dice_.pick({"u1[2]", "m", "total"}), loop(scope));
      }
      default: return loop(scope);
    }
  }

  /// Operands that only one of two parallel loops moves, and an element that an inner loop accumulates into.
  std::string contraction() {
    const std::string loops = two_loops();
    const std::string product =
        fmt::format("{0}[{1}] * {0}[{2}]", has_narrow_grid_ ? "grid" : "in",
                    dice_.pick({"i + k", "k * 2", "(i * k) & 63"}), dice_.pick({"k + j", "j", "(j * 5 + k) % 64"}));
    const std::string sum =
        dice_.chance(50) ? fmt::format("#pragma acc loop seq\n{} u2[i * 48 + j] += {};\n", header(3, true), product)
                         : fmt::format(
                               "long dot = 1;\n#pragma acc loop seq\nfor (int k = p; k > 0; k--) dot += {};\nv2[i * 48 "
                               "+ j] += dot;\n",
                               product);
    return fmt::format("{} {{\n{}}}\n", loops, sum);
  }

  std::string two_loops() {
    const std::string start = "#pragma acc loop independent\n";
    const std::string outer = header(1, false);
    return fmt::format("{0}{1}\n{0}{2}", start, outer, header(2, dice_.chance(70)));
  }

  /// Reads that meet again in the next iteration of any of three loops, under subscripts that change their meaning.
  std::string stencil() {
    std::string text = two_loops() + " {\nint at = i * 50 + j + 160;\nlong sum = 0;\n";
    for (int points = 4 + dice_.below(4); points > 0; --points) {
      text += fmt::format("{}sum = sum * 3 + grid[at + {}];\n", dice_.pick({"", "", "", "", "at++;\n", "if (j & 1) "}),
                          dice_.pick({0, 0, 1, -1, 50, -50, 100}));
    }
    if (dice_.chance(40)) text += header(3, false) + " sum = sum % 999 * 2 + grid[at + k] - grid[at + k + 1];\n";
    return text + "u2[i * 48 + j] += sum;\n}\n";
  }

  /// Loads and stores in turn, of elements that are the same, apart, or either by the values of the launch.
  std::string components() {
    std::string text = two_loops() +
                       " {\nint at = (i * 48 + j) * 12;\nlong *own = u3 + at;\nconst int side = 6 + p / 64;\nlong "
                       "(*cube)[2][side] = (void *)u3;\n";
    const auto element = [&] {
      if (dice_.chance(30))
        return fmt::format("cube[i * 48 + j][{}][{}]", dice_.pick({"0", "1", "p & 1"}),
                           dice_.pick({"0", "1", "2", "side - 1"}));
      const std::string index = dice_.pick({"0", "1", "2", "p", "p / 2", "p / 2 + 1", "(in[j] & 3)", "(v3[at] & 3)"});
      return dice_.pick<std::string>({"u3[at + ", "u3[at + ", "v3[at + ", "own["}) + index + "]";
    };
    for (int count = 3 + dice_.below(6); count > 0; --count) {
      const std::string target = element();
      const std::string first = element();
      const std::string second = element();
      text += fmt::format("{} = ({} * 3 + {} + 1) & 63;\n", target, first, second);
      text += dice_.pick({"", "", "", "", "own = v3 + at;\n", "if (j & 1) u3[at + 1] = 7;\n"});
    }
    return text + "}\n";
  }

  std::string transposition() {
    const std::string loops = two_loops();
    return fmt::format("{} {{\nconst int from = j * 50 + i;\nv2[i * 48 + j] += grid[from] * 2 + {};\n}}\n", loops,
                       dice_.pick({"grid[i * 50 + j]", "grid[from + 1]", "in[i]", "(j > 3 ? grid[from - 200] : 1)"}));
  }

  /// A reduction that gangs can split, between code that they repeat and code that only one may run.
  std::string row_sums() {
    const std::string outer = header(1, false);
    const std::string inner = header(2, false);
    return fmt::format(
        "#pragma acc loop independent\n{} {{\nlong sum = u1[i], most = 3;\n"
        "#pragma acc loop reduction(+:sum) reduction(max:most)\n{} {{\nconst long x = grid[j * 50 + i];\nsum += x;\n"
        "if (x > most) most = x;\n}}\nu1[i] = sum + most;\n{}}}\n",
        outer, inner, dice_.pick({"", "#pragma acc loop\nfor (int j = 0; j < m; j++) v2[i * 48 + j] += sum;\n"}));
  }

  std::string header(int depth, bool is_plain) {
    const char* counter = kCounters.at(depth);
    const std::string type = dice_.pick({"", "int ", "int ", "long "});
    const char* limit = kLimits.at(depth);
    switch (is_plain ? 0 : dice_.below(depth > 1 ? 11 : 7)) {
      case 1: return fmt::format("for ({0}{1} = {2} - 1; {1} >= 0; {1}--)", type, counter, limit);
      case 2: return fmt::format("for ({0}{1} = 1; {1} <= {2} - 1; {1} += 3)", type, counter, limit);
      case 3: return fmt::format("for ({0}{1} = {2}; {1} > 2; {1} -= 1 + p % 3)", type, counter, limit);
      case 7:
        return fmt::format("for ({0}{1} = {3} % 7; {1} < {2}; {1}++)", type, counter, limit, kCounters.at(depth - 1));
      case 9: return fmt::format("for ({0}{1} = {3}; {1} < {2}; {1}++)", type, counter, limit, kCounters.at(depth - 1));
      case 8:
        return fmt::format("for ({0}{1} = in[{2}] % 3; {1} < in[{2} + 1] % 12; {1}++)", type, counter,
                           kCounters.at(depth - 1));
      default: return fmt::format("for ({0}{1} = 0; {1} < {2}; {1}++)", type, counter, limit);
    }
  }

  std::string directive(const Scope& scope) {
    std::string text = dice_.pick({"", " independent", " independent", " auto"});
    if (declares_sums_)
      text += fmt::format(" reduction(+:{}, weight) reduction(max:peak)", fmt::join(scope.sums, ", "));
    if (reduces_array_ && scope.depth == 0) text += " reduction(+:bins[1:6])";
    // Under `parallel`, every gang would run a loop that has no directive.
    const bool is_needed = scope.depth == 0 && (reduces_array_ || !is_kernels_);
    return is_needed || dice_.chance(75) ? fmt::format("#pragma acc loop{}\n", text) : "";
  }

  static Scope inside(const Scope& outer) {
    Scope scope = outer;
    scope.values.emplace_back(kCounters.at(++scope.depth));
    return scope;
  }

  std::string loop(const Scope& outer) {
    Scope scope = inside(outer);
    const std::string start = directive(outer);
    const std::string text = start + header(scope.depth, false);
    if (scope.depth < kDeepest && dice_.chance(45)) return text + " {\n" + loop(scope) + "}\n";
    std::string body = scope.depth == 1 && !reduces_array_ && dice_.chance(10) ? "last = i;\n" : "";
    const bool keeps_last = !body.empty();
    for (int count = 1 + dice_.below(4); count > 0; --count) body += statement(scope);
    // Only a loop that promises nothing has to leave the last iteration's value.
    return (keeps_last ? "#pragma acc loop auto\n" + text.substr(start.size()) : text) + " {\n" + body + "}\n";
  }

  std::string own(const Scope& scope) {
    return fmt::format("{}{}[{}]", dice_.pick({"u", "v"}), scope.depth, kCells.at(scope.depth));
  }

  std::string statement(Scope& scope) {
    if (scope.depth < kDeepest && dice_.chance(45)) return with_inner_loop(scope);
    const std::string operand = value(scope);
    const std::string name = fresh("t");
    switch (dice_.below(13)) {
      case 0: return fmt::format("{} += {};\n", any(scope.sums), operand);
      case 1: return fmt::format("if ({0} > peak) peak = {0};\n", operand);
      case 2: return fmt::format("weight += 0.5 * ({});\n", operand);
      case 3: return fmt::format("#pragma acc atomic\ncounts[({}) & 3] += 1;\n", operand);
      case 4: return fmt::format("if (({}) % 5 == 0) continue;\n{} += 1;\n", operand, own(scope));
      case 5: return fmt::format("temporary = {};\n{} += temporary * temporary % 11;\n", operand, own(scope));
      case 6: return fmt::format("if (({}) % 13 == 3) flag = 1;\n", operand);
      case 7:
        return fmt::format("long {0} = {1} & 15;\nwhile (1) {{ {2} += {0}; if (({0} /= 2) == 0) break; }}\n", name,
                           operand, own(scope));
      case 8:
        scope.values.push_back(name);
        return fmt::format("const long {0} = {1} % 9;\n{2} += {0};\n", name, own(scope), own(scope));
      case 9:
        if (reduces_array_) return fmt::format("bins[1 + (({}) & 3)] += 2;\n", operand);
        return fmt::format("for (int r = 0; r < 3; r++) {0} = {0} * 3 % 101 + r;\n", own(scope));
      case 10: return fmt::format("{} -= 1;\n", own(scope));
      default: return fmt::format("{} += {};\n", own(scope), operand);
    }
  }

  std::string with_inner_loop(Scope& scope) {
    const std::string name = fresh("s");
    const Scope next = inside(scope);
    const char* counter = kCounters.at(next.depth);
    const std::string plain = header(next.depth, true);
    switch (dice_.below(7)) {
      case 0: {
        Scope summing = scope;
        summing.sums.push_back(name);
        const std::string start = value(scope);
        const std::string inner = directive(summing) + header(next.depth, false);
        scope.values.push_back("(" + name + " & 7)");
        return fmt::format("long {0} = {1};\n{2} {{\n{0} += {3};\n{4}}}\n{5} += {0};\n", name, start, inner,
                           value(next), leaf(next), own(scope));
      }
      case 1: {
        const auto size = dice_.pick<std::string>({"48", "700", std::string(kLimits.at(next.depth)) + " + 1"});
        return fmt::format(
            "{{\nlong {0}[{1}];\n{2}{3} {0}[{4}] = {5};\n{0}[{6}] = 5;\n{2}{3} {7} += {0}[{6} - {4}];\n}}\n", name,
            size, directive(scope), plain, counter, value(next), kLimits.at(next.depth), own(next));
      }
      case 2:
        return fmt::format("if (({}) & 1) {{\n{}}} else {{\n{} += 3;\n}}\n", value(scope), loop(scope), own(scope));
      case 3:
        return fmt::format("#pragma acc loop seq\nfor (int r = 0; r < 2; r++) {{\n{}{} += {};\n}}\n", loop(scope),
                           own(scope), neighbour(scope));
      case 4:
        return fmt::format("for (int {0} = 1; {0} < {1}; {0}++) u{2}[{3}] += u{2}[{3} - 1] % 7;\n", counter,
                           kLimits.at(next.depth), next.depth, kCells.at(next.depth));
      default: return loop(scope) + (dice_.chance(50) ? fmt::format("{} += {};\n", own(scope), neighbour(scope)) : "");
    }
  }

  std::string leaf(Scope scope) { return dice_.chance(50) ? statement(scope) : ""; }

  /// An element that some iteration of an inner loop may have written.
  std::string neighbour(const Scope& scope) {
    return fmt::format("{}{}[({}) * {} + {}] % 13", dice_.pick({"u", "v"}), scope.depth + 1, kCells.at(scope.depth),
                       kSizes.at(scope.depth + 1), dice_.below(9));
  }

  Dice& dice_;
  bool has_narrow_grid_;
  bool is_kernels_;
  bool reduces_array_;
  bool declares_sums_;
  int names_ = 0;
};

}  // namespace

State random_state(Dice& dice) {
  State state;
  const auto fill = [&](const std::string& name, size_t count) {
    for (size_t k = 0; k < count; ++k) state[name].push_back(dice.below(50));
  };
  for (const char* name : kScalars) fill(name, 1);
  state["n"] = {dice.pick({0, 1, 5, 32, 33, 47, 47})};
  state["m"] = {dice.pick({0, 1, 8, 19, 32, 47})};
  state["p"] = {dice.pick({0, 2, 7, 8, 11})};
  state["weight"] = {std::bit_cast<std::int64_t>(1.5)};
  fill("in", 64);
  fill("grid", 3000);
  for (std::int64_t& pair : state["grid"]) pair |= std::int64_t{dice.below(50)} << 32;  // It is also read as ints.
  fill("counts", 4);
  fill("bins", 8);
  size_t cells = 1;
  for (int depth = 0; depth <= kDeepest; ++depth) {
    cells *= kSizes.at(depth);
    for (const char* stem : {"u", "v"}) fill(fmt::format("{}{}", stem, depth), cells);
  }
  return state;
}

std::string random_program(Dice& dice, const std::string& region) {
  std::string before;
  std::string after;
  int index = 0;
  const bool has_narrow_grid = dice.chance(50);
  for (const auto& [name, values] : random_state(dice)) {
    const std::string place = fmt::format("state[{}]", index++);
    if (values.size() > 1 || name.size() == 2) {
      before += fmt::format("{0}* {1} = ({0}*){2};\n", name == "grid" && has_narrow_grid ? "int" : "long", name, place);
      continue;
    }
    const char* type = name == "weight" ? "double" : "long";
    before += fmt::format("{} {} = *({}*){};\n", name.size() == 1 ? "int" : type, name, type, place);
    after += fmt::format("*({}*){} = {};\n", type, place, name);
  }
  return fmt::format(
      "static long clip(long x, long y) {{\nif (x < y) return x;\nfor (int r = 0; r < 4; r++) if (x % 4 == r) return y "
      "+ r;\nreturn y;\n}}\n"
      "void run(long** state) {{\n{}int i, j, k;\nlong temporary;\n{}{}}}\n",
      before, region.empty() ? Writer(dice, has_narrow_grid).region() : region, after);
}

}  // namespace acctune::test
