#include "runtime/jit/kernel_cache.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "support/files.h"

namespace acctune::runtime {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(place)) {
      if (entry.is_regular_file()) found.push_back(entry.path());
    }
    return found;
  }

  TemporaryFolder folder;
  fs::path place = folder.path() / "a cache";
  KernelCache cache{place, "compiler 1"};
};

TEST_F(Cache, KeepsABinaryForItsSourceAndCompiler) {
  const std::string binary("\0bytes", 6);
  cache.store("source", binary);
  EXPECT_EQ(KernelCache(place, "compiler 1").find("source"), binary);
  EXPECT_EQ(KernelCache(place, "compiler 2").find("source"), std::nullopt);
  EXPECT_EQ(cache.find("source "), std::nullopt);
}

TEST_F(Cache, PassesOverADamagedEntryWithOneWarning) {
  cache.store("another source", "another binary");
  const std::string another = read_file(files().at(0));
  fs::remove(files().at(0));
  cache.store("source", "binary");
  const std::string whole = read_file(files().at(0));
  testing::internal::CaptureStderr();
  for (const std::string& damaged : {whole.substr(0, whole.size() - 1), whole + 'x', std::string(), another}) {
    write_file(files().at(0), damaged);
    EXPECT_EQ(cache.find("source"), std::nullopt);
  }
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 1);
  cache.store("source", "binary");
  EXPECT_EQ(cache.find("source"), "binary");
}

TEST_F(Cache, IsPrivateAndDistrustsAFolderThatIsNot) {
  cache.store("source", "binary");
  const fs::path own = files().at(0).parent_path().parent_path();
  EXPECT_EQ(fs::status(own).permissions(), fs::perms::owner_all);
  fs::permissions(own, fs::perms::all);
  EXPECT_EQ(KernelCache(place, "compiler 1").find("source"), std::nullopt);
}

TEST_F(Cache, GoesWithoutAFolderThatCannotBeMade) {
  write_file(place, "a file");
  cache.store("source", "binary");
  EXPECT_EQ(cache.find("source"), std::nullopt);
  EXPECT_EQ(read_file(place), "a file");
}

TEST_F(Cache, LeavesNothingBehindWhenTheDiskIsFull) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A fresh process: this one may have given the warning already.
  const auto store_on_full_disk = [&] {
    constexpr rlimit kSmallFiles{4096, 4096};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &kSmallFiles);
    cache.store("source", std::string(10'000, 'x'));
    const size_t left = files().size();
    fs::remove_all(folder.path());
    ::_exit(static_cast<int>(left));
  };
  EXPECT_EXIT(store_on_full_disk(), testing::ExitedWithCode(0), "compiled kernels are not kept");
}

TEST_F(Cache, StaysWithinItsLimit) {
  KernelCache small(place, "compiler", Bytes(64'000));
  for (int number = 0; number < 300; ++number) small.store(std::to_string(number), std::string(1000, 'x'));
  size_t total = 0;
  for (const fs::path& file : files()) total += fs::file_size(file);
  EXPECT_THAT(total, testing::AllOf(testing::Gt(32'000), testing::Le(64'000)));
}

}  // namespace
}  // namespace acctune::runtime
