#include "support/position.h"

#include <filesystem>
#include <mutex>
#include <set>

namespace acctune {

FileName::FileName(std::string_view path) {
  if (path.empty()) return;
  // Never destroyed: the exit profile prints positions while static objects are being torn down.
  static auto& names = *new std::set<std::string, std::less<>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto found = names.find(path);
  if (found == names.end()) found = names.emplace(path).first;
  interned_ = &*found;
}

const std::string& FileName::path() const {
  static const auto& none = *new std::string;
  return interned_ != nullptr ? *interned_ : none;
}

std::string to_string(const Position& position) {
  std::string text = position.file.path();
  if (position.line > 0) text += ':' + std::to_string(position.line);
  if (position.line > 0 && position.column > 0) text += ':' + std::to_string(position.column);
  return text;
}

std::string short_place(std::string_view file, int line) {
  return std::filesystem::path(file).filename().string() + ':' + std::to_string(line);
}

}  // namespace acctune
