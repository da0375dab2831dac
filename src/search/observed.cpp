#include "search/observed.h"

#include "search/interruption.h"
#include "support/files.h"

namespace acctune::search {

Observed run_and_observe(Command command, std::span<const std::string> files) {
  throw_if_interrupted();
  command.abandon = &interruption_flag();
  Observed observed{run(command)};
  throw_if_interrupted();
  for (const std::string& name : files) {
    const std::filesystem::path file = command.folder / name;
    observed.files[name] = std::filesystem::exists(file) ? std::optional(read_file(file)) : std::nullopt;
  }
  return observed;
}

}  // namespace acctune::search
