// A scratch folder in which a test uses the built acctune as a user would.
#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/files.h"
#include "support/process.h"

namespace acctune::test {

using Words = std::vector<std::string>;
using Environment = decltype(Command::environment);

inline std::filesystem::path in_repository(const std::filesystem::path& path) { return ACCTUNE_SOURCE_DIR / path; }

/// Tuning on a full GPU takes five minutes. CTest ends a test after ten, but without the command's output.
constexpr std::chrono::minutes kLongestCommand{9};

/// Unless it was switched off with ACCTUNE_FORTRAN.
inline bool has_fortran() {
  return std::filesystem::exists(std::filesystem::path(ACCTUNE_PROGRAM).parent_path() /
                                 "../lib/acctune/acctune-fortran");
}

inline bool is_fortran(const std::filesystem::path& source) {
  return source.extension().string().starts_with(".f") || source.extension().string().starts_with(".F");
}

/// The command of acctune that compiles the source.
inline std::string driver_for(const std::filesystem::path& source) {
  if (is_fortran(source)) return "fc";
  return source.extension() == ".c" ? "cc" : "c++";
}

class Workspace {
 public:
  /// `device` holds the variables that choose where programs run.
  explicit Workspace(Environment device = {{"ACC_DEVICE_TYPE", "multicore"}}) : environment_(std::move(device)) {
    environment_.emplace("ACCTUNE_CACHE", path(".cache"));
    environment_.emplace("ACCTUNE_DB", std::nullopt);
    environment_.emplace("OMP_WAIT_POLICY", "passive");  // Tests run side by side.
  }

  std::filesystem::path path(const std::filesystem::path& name) const { return folder_.path() / name; }
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }
  std::string read(const std::string& name) const { return read_file(path(name)); }

  void write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(path(name).parent_path());
    write_file(path(name), bytes);
  }

  Outcome run(Words words, Environment variables = {}) const {
    variables.insert(environment_.begin(), environment_.end());
    return acctune::run({.arguments = std::move(words),
                         .environment = std::move(variables),
                         .folder = folder_.path(),
                         .timeout = kLongestCommand});
  }

  Outcome acctune(Words words, Environment variables = {}) const {
    words.insert(words.begin(), ACCTUNE_PROGRAM);
    return run(std::move(words), std::move(variables));
  }

 private:
  TemporaryFolder folder_{"acctune test"};  // The space tries every command on paths that have one.
  Environment environment_;
};

inline ::testing::AssertionResult succeeded(const Outcome& outcome) {
  if (outcome.succeeded()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "exit status " << outcome.exit_status << ", signal " << outcome.signal << '\n'
                                       << outcome.output << outcome.errors;
}

}  // namespace acctune::test
