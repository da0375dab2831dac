#include "support/files.h"

#include <gmock/gmock.h>

#include "support/error.h"

namespace acctune {
namespace {

namespace fs = std::filesystem;

TEST(Files, WritingKeepsTheModeAndTheLink) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a b.c";
  const fs::path link = folder.path() / "link.c";
  write_file(file, "old");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, link);

  const std::string bytes("\xEF\xBB\xBF\r\n\0x", 7);
  write_file(link, bytes);
  EXPECT_EQ(read_file(file), bytes);
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
}

TEST(Files, FailuresNameTheFile) {
  const auto names_file = testing::ThrowsMessage<UserError>(testing::HasSubstr("/no/such/file"));
  EXPECT_THAT([] { read_file("/no/such/file"); }, names_file);
  EXPECT_THAT([] { write_file("/no/such/file", ""); }, names_file);
}

}  // namespace
}  // namespace acctune
