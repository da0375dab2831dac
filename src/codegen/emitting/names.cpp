#include "codegen/emitting/names.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace acctune::codegen {
namespace {

/// C++'s keywords, and the names that generated code or its compilers use.
constexpr std::string_view kReserved =
    " acc alignas alignof and and_eq asm assert auto bitand bitor blockDim blockIdx bool break case catch char "
    "char16_t char32_t char8_t"
    " class compl concept const const_cast consteval constexpr constinit continue decltype default delete do double "
    "dynamic_cast else enum"
    " errno explicit export extern false float for friend goto gridDim if inline int linux long memcpy mutable "
    "namespace new noexcept not"
    " not_eq nullptr offsetof operator or or_eq printf private protected public register reinterpret_cast requires "
    "return short signed"
    " sizeof static static_assert static_cast struct switch template this thread_local threadIdx throw true try "
    "typedef typeid typename"
    " typeof union unix unsigned using virtual void volatile warpSize wchar_t while xor xor_eq INFINITY NAN NULL ";

bool is_plain(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 && static_cast<signed char>(c) > 0; }

}  // namespace

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_plain(c) || (!name.empty() && name.back() != '_')) name += is_plain(c) ? c : '_';
  }
  return name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "t" + name : name;
}

std::string as_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '\n') {
      literal += "\\n";
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' || c == '#') {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

const std::string& Names::of(ir::VariableId id) {
  auto [entry, is_new] = given_.try_emplace(id);
  std::string& name = entry->second;
  if (!is_new) return name;
  std::string stem = as_identifier(code_[id].name);
  if (kReserved.find(' ' + stem + ' ') != std::string_view::npos) stem += '_';
  name = stem;
  while (!taken_.insert(name).second)
    name = fmt::format("{}{}{}", stem, stem.back() == '_' ? "" : "_", ++last_suffix_[stem] + 1);
  return name;
}

}  // namespace acctune::codegen
