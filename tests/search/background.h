#pragma once

#include <csignal>
#include <future>

#include "search/tuned_program.h"

namespace acctune::test {

/// A tuning run that goes on while the test does.
class Background {
 public:
  Background(const TunedProgram& program, const std::string& name, Environment variables, Words more = {"a.c"})
      : program_(program), file_(name + ".pid") {
    std::filesystem::remove(program.path(file_));
    Words words = {"setsid",   "sh",
                   "-c",       R"(echo $$ > "$0.new" && mv "$0.new" "$0" && exec "$@")",
                   file_,      ACCTUNE_PROGRAM,
                   "tune",     "--config",
                   "test.toml"};
    words.insert(words.end(), more.begin(), more.end());
    outcome_ = std::async(std::launch::async, [&program, words, variables = std::move(variables)] {
      return program.run(words, variables);
    });
  }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() {
    if (outcome_.valid()) send(SIGKILL);
  }

  bool ends_within(std::chrono::milliseconds time) const {
    return outcome_.wait_for(time) == std::future_status::ready;
  }

  void send(int signal) const {
    while (!ends_within(std::chrono::milliseconds(1))) {
      if (!program_.has(file_)) continue;
      const pid_t tuner = std::stoi(program_.read(file_));
      ::kill(signal == SIGINT ? -tuner : tuner, signal);  // Ctrl-C goes to a whole process group.
      return;
    }
  }

  Outcome finish() { return outcome_.get(); }

 private:
  const TunedProgram& program_;
  std::string file_;
  std::future<Outcome> outcome_;
};

}  // namespace acctune::test
