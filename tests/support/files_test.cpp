#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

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

TEST(Files, ADraftChangesNothingUntilItIsCommitted) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a.c", "old");
  std::ignore = FileDraft(folder.path() / "a.c", "new");
  EXPECT_EQ(read_file(folder.path() / "a.c"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, APipeIsWrittenIntoAndNotReplaced) {
  const TemporaryFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), S_IRWXU), 0);
  const int reader = ::open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(pipe, "x");
  char byte = 0;
  EXPECT_EQ(::read(reader, &byte, 1), 1);
  ::close(reader);
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST(Files, OnlyTheDraftOfAKilledProcessIsRemoved) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a.c";
  const auto count = [&] { return std::ranges::distance(fs::directory_iterator(folder.path())); };
  const auto die_while_writing = [&] {
    const FileDraft draft(file, "lost");
    ::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), testing::KilledBySignal(SIGKILL), "");
  ASSERT_EQ(count(), 1);
  const fs::path abandoned = *fs::directory_iterator(folder.path());
  for (const char* own : {"a.c.99999999.tmp", "a.c.99999999-1x.tmp", "b.c.99999999-1.tmp"})
    write_file(folder.path() / own, "the user's");
  const FileDraft living(file, "new");
  remove_abandoned_drafts({&file, 1});
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_EQ(count(), 4);
}

TEST(Files, AReadOnlyFileIsNotReplaced) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a.c";
  write_file(file, "old");
  fs::permissions(folder.path(), fs::perms::all);
  fs::permissions(file, fs::perms::owner_read | fs::perms::others_read);
  const auto write_as_a_user = [&] {
    constexpr uid_t kNobody = 65534;
    if (::geteuid() == 0) std::ignore = ::setuid(kNobody);
    try {
      write_file(file, "new");
    } catch (const UserError& error) {
      std::fputs(error.what(), stderr);
    }
    std::_Exit(0);
  };
  EXPECT_EXIT(write_as_a_user(), testing::ExitedWithCode(0), "a.c: Permission denied");
  EXPECT_EQ(read_file(file), "old");
}

TEST(Files, FailuresNameTheFile) {
  const auto names_file = testing::ThrowsMessage<UserError>(testing::HasSubstr("/no/such/file"));
  EXPECT_THAT([] { read_file("/no/such/file"); }, names_file);
  EXPECT_THAT([] { write_file("/no/such/file", ""); }, names_file);
}

}  // namespace
}  // namespace acctune
