// Each workload's own timed section: untuned, with its tuning database, with its rewritten directives, and as
// hand-written CUDA. Builds and databases are kept in ./acctune-bench, so a second run does not tune again.
#include <array>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "cli/installation.h"
#include "support/error.h"
#include "support/process.h"
#include "support/units.h"

namespace acctune {
namespace {

namespace fs = std::filesystem;

struct Workload {
  std::string_view name;
  std::string_view ceiling;  ///< The row of ceilings.cu that does one repeat of it, if there is one.
  int repeats = 0;
};

constexpr auto kWorkloads = std::to_array<Workload>({
    {"jacobi", "jacobi sweep, hand", 1000},
    {"stencil3d", "stencil3d step, hand", 100},
    {"matmul", "matmul, cuBLAS without TF32", 5},
    {"transpose", "transpose, hand", 100},
    {"nbody", "nbody, hand, IEEE sqrt and divide", 10},
    {"spmv", "spmv, hand (2, 4 or 8 lanes a row)", 100},
    {"atax", "atax, hand", 100},
    {"ragged_rows"},
    {"masked_logsum"},
    {"cg_first_port"},
    {"small_launches"},
    {"odd_convolution"},
    {"wave_doubles"},
    {"particle_structs"},
    {"triangular"},
    {"batched_matrices"},
    {"histogram"},
    {"column_physics"},
    {"jacobi_fortran"},
    {"cg_first_port_fortran"},
});

fs::path sources() { return cli::presets_folder().parent_path() / "workloads"; }

fs::path acctune() { return cli::own_executable().replace_filename("acctune"); }

fs::path folder_for(std::string_view name) {
  fs::path folder = fs::absolute("acctune-bench") / name;
  fs::create_directories(folder);
  return folder;
}

Outcome must_run(const Command& command) {
  Outcome outcome = run(command);
  if (!outcome.succeeded()) throw UserError(fmt::format("{} failed: {}", command.arguments[0], outcome.errors));
  return outcome;
}

double number_after(std::string_view label, const std::string& text) {
  const size_t found = text.find(label);
  if (found == std::string::npos) throw UserError(fmt::format("the output has no '{}'", label));
  return std::stod(text.substr(found + label.size()));
}

enum class Version : std::uint8_t { Untuned, Tuned, Directives };

void tune_once(const fs::path& source, const fs::path& folder) {
  if (fs::exists(folder / "acctune-out/report.json")) return;
  const char* budget = std::getenv("ACCTUNE_BENCH_BUDGET");
  must_run(
      {.arguments = {acctune(), "tune", "--budget", budget != nullptr ? budget : "60s", source}, .folder = folder});
}

using Timer = std::function<Microseconds()>;

Timer prepare_program(const Workload& workload, Version version) {
  const fs::path folder = folder_for(workload.name);
  fs::path source = sources() / fmt::format("{}.c", workload.name);
  const bool is_fortran = !fs::exists(source);
  if (is_fortran) source.replace_extension(".f90");
  if (version != Version::Untuned) tune_once(source, folder);
  if (version == Version::Directives) source = folder / "acctune-out/tuned" / source.filename();
  must_run({.arguments = {acctune(), is_fortran ? "fc" : "cc", "-O2", "-I", sources(), source, "-o", "program", "-lm"},
            .folder = folder});

  const Command program = {.arguments = {folder / "program"},
                           .environment = {{"ACCTUNE_DB", version == Version::Tuned ? folder / "acctune.db" : ""}}};
  must_run(program);  // Fills the kernel cache.
  return [program] { return Microseconds(1000 * number_after("timed:", must_run(program).errors)); };
}

/// ceilings.cu sweeps all its kernels and prints their medians, so one run serves every workload.
Timer prepare_ceiling(const Workload& workload) {
  static const std::string table = [] {
    const fs::path program = folder_for("ceilings") / "program";
    must_run({.arguments = {"nvcc", "-O3", "-std=c++17", "-arch=native", sources() / "ceilings.cu", "-lcublas", "-o",
                            program}});
    return must_run({.arguments = {program}}).output;
  }();
  return [workload] { return Microseconds(number_after(workload.ceiling, table) * workload.repeats); };
}

void add(const Workload& workload, std::string_view version, int runs, const std::function<Timer()>& prepare) {
  const auto measure = [prepare](benchmark::State& state) {
    try {
      const Timer timer = prepare();
      while (state.KeepRunning()) state.SetIterationTime(std::chrono::duration<double>(timer()).count());
    } catch (const UserError& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(fmt::format("workload/{}/{}", workload.name, version).c_str(), measure)
      ->UseManualTime()
      ->Iterations(runs)
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool registered = [] {
  for (const Workload& workload : kWorkloads) {
    add(workload, "untuned", 3, [workload] { return prepare_program(workload, Version::Untuned); });
    add(workload, "tuned", 3, [workload] { return prepare_program(workload, Version::Tuned); });
    add(workload, "directives", 3, [workload] { return prepare_program(workload, Version::Directives); });
    if (!workload.ceiling.empty()) add(workload, "hand_cuda", 1, [workload] { return prepare_ceiling(workload); });
  }
  return true;
}();

}  // namespace
}  // namespace acctune
