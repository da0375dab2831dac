#include "search/replay/machine_code.h"

#include <elf.h>

#include <gmock/gmock.h>

namespace acctune::search {
namespace {

template <class Record>
std::string bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string elf_with(std::vector<std::pair<std::string, std::string>> sections) {
  std::string names;
  for (const auto& [name, content] : sections) names += name + '\0';
  sections.emplace_back("", names);
  std::string contents;
  std::string table;
  for (Elf64_Word name_at = 0; const auto& [name, content] : sections) {
    table += bytes_of(Elf64_Shdr{.sh_name = name_at,
                                 .sh_type = SHT_PROGBITS,
                                 .sh_offset = sizeof(Elf64_Ehdr) + contents.size(),
                                 .sh_size = content.size()});
    contents += content;
    name_at += name.size() + 1;
  }
  const auto count = static_cast<Elf64_Half>(sections.size());
  return bytes_of(Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3},
                             .e_shoff = sizeof(Elf64_Ehdr) + contents.size(),
                             .e_shentsize = sizeof(Elf64_Shdr),
                             .e_shnum = count,
                             .e_shstrndx = static_cast<Elf64_Half>(count - 1)}) +
         contents + table;
}

TEST(MachineCode, KernelsAreAlikeOnlyInAllTheirSections) {
  const std::string binary = elf_with({{".text.a", "add"},
                                       {".text.b", "add"},
                                       {".text.c", "mul"},
                                       {".text.d", "add"},
                                       {".nv.constant2.d", "pi"},
                                       {".text.e", "add"},
                                       {".nv.shared.e", "...."}});
  EXPECT_EQ(fingerprint_of(binary, "a"), fingerprint_of(binary, "b"));
  EXPECT_EQ(fingerprint_of(binary, "a"), fingerprint_of(elf_with({{".text.z", "add"}}), "z"));
  for (const char* other : {"c", "d", "e"}) EXPECT_NE(fingerprint_of(binary, "a"), fingerprint_of(binary, other));
  EXPECT_EQ(fingerprint_of(binary, "absent"), "absent");
  EXPECT_EQ(fingerprint_of(binary.substr(0, 70), "a"), "a");
}

}  // namespace
}  // namespace acctune::search
