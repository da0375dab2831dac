#include "search/observed.h"

#include "search/interruption.h"
#include "support/files.h"

namespace acctune::search {
namespace {

namespace fs = std::filesystem;

/// Tells whether a file is written while this lives. One that is there already is dated back, since a file system's
/// clock may be too coarse to tell two runs apart, and gets its date again if it is left alone.
class FileWatch {
 public:
  explicit FileWatch(fs::path file) : file_(std::move(file)) {
    if (!fs::exists(file_)) return;
    date_ = fs::last_write_time(file_);
    std::error_code not_the_owner;
    fs::last_write_time(file_, *date_ - std::chrono::hours(1), not_the_owner);
    mark_ = fs::last_write_time(file_);
  }
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch() {
    std::error_code ignored;
    if (date_ && fs::last_write_time(file_, ignored) == mark_) fs::last_write_time(file_, *date_, ignored);
  }

  std::optional<std::string> written() const {
    if (!fs::exists(file_)) return std::nullopt;
    std::string bytes = read_file(file_);  // Opening it makes a network file system ask for its date again.
    if (date_ && fs::last_write_time(file_) == mark_) return std::nullopt;
    return bytes;
  }

 private:
  fs::path file_;
  std::optional<fs::file_time_type> date_;
  fs::file_time_type mark_;
};

}  // namespace

Observed run_and_observe(Command command, std::span<const std::string> files) {
  throw_if_interrupted();
  command.abandon = &interruption_flag();
  std::map<std::string, FileWatch> watches;
  for (const std::string& name : files) watches.try_emplace(name, command.folder / name);
  Observed observed{run(command)};
  throw_if_interrupted();
  for (const auto& [name, watch] : watches) observed.files[name] = watch.written();
  return observed;
}

}  // namespace acctune::search
