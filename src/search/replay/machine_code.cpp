#include "search/replay/machine_code.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "support/hash.h"

namespace acctune::search {
namespace {

std::string_view part_of(std::string_view bytes, size_t offset, size_t size = std::string_view::npos) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

template <class Record>
Record record_at(std::string_view binary, size_t offset) {
  Record record{};
  const std::string_view bytes = part_of(binary, offset, sizeof record);
  std::memcpy(&record, bytes.data(), bytes.size());
  return record;
}

std::map<std::string_view, Elf64_Shdr> sections_of(std::string_view binary) {
  const auto header = record_at<Elf64_Ehdr>(binary, 0);
  const auto section = [&](size_t index) {
    return record_at<Elf64_Shdr>(binary, header.e_shoff + index * header.e_shentsize);
  };
  std::map<std::string_view, Elf64_Shdr> sections;
  for (size_t index = 0; binary.starts_with(ELFMAG) && index < header.e_shnum; ++index) {
    const std::string_view name = part_of(binary, section(header.e_shstrndx).sh_offset + section(index).sh_name);
    sections.emplace(name.substr(0, name.find('\0')), section(index));
  }
  return sections;
}

}  // namespace

std::string fingerprint_of(std::string_view binary, const std::string& entry) {
  std::map<std::string_view, Elf64_Shdr> sections = sections_of(binary);
  if (!sections.contains(".text." + entry)) return entry;
  std::string content;
  for (const char* kind : {".text.", ".nv.constant2.", ".nv.shared."}) {
    const auto found = sections.find(kind + entry);
    const Elf64_Shdr section = found == sections.end() ? Elf64_Shdr{} : found->second;
    content += std::to_string(section.sh_size) + ' ';
    if (section.sh_type == SHT_PROGBITS) content += part_of(binary, section.sh_offset, section.sh_size);
  }
  return content_hash(content);
}

}  // namespace acctune::search
