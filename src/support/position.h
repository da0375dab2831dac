#pragma once

#include <string>
#include <string_view>

namespace acctune {

/// A file name that is as cheap to copy as a pointer, since every IR node holds one.
class FileName {
 public:
  FileName() = default;
  explicit FileName(std::string_view path);

  const std::string& path() const;
  bool operator==(const FileName&) const = default;

 private:
  const std::string* interned_ = nullptr;
};

/// A place in the user's source. Lines and columns count from 1; 0 means unknown.
struct Position {
  FileName file;
  int line = 0;
  int column = 0;

  bool operator==(const Position&) const = default;
};

/// "file:line:column", without the parts that are unknown.
std::string to_string(const Position& position);

/// Such as "jacobi.c:16", without the folders.
std::string short_place(std::string_view file, int line);

}  // namespace acctune
