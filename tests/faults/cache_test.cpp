// The kernel cache on a hostile disk. tests/library/process_test.cpp shares it between processes.
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>

#include "injection.hpp"
#include "launch/disk_cache.hpp"
#include "resource_cap.hpp"
#include "support/child.hpp"

namespace cltally::test {
namespace {

namespace fs = std::filesystem;
namespace disk_cache = detail::disk_cache;

/// Capabilities and mounts belong to a thread, so what `job` does to them ends with it.
void in_own_thread(const std::function<void()>& job) { std::async(std::launch::async, job).get(); }

/// Makes permissions bind root too.
bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

bool mount_small_disk(const fs::path& folder) {
  return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
         mount("small", folder.c_str(), "tmpfs", 0, "size=8k,mode=700") == 0;
}

/// What a sum in a new context has to compile.
std::uint64_t programs_compiled() {
  const Queue on = in_new_context(queue());
  EXPECT_EQ(sum(on, to_device(on, std::vector{1, 2, 3})).get(), 6);
  return on.usage().programs_compiled;
}

class Cache : public ::testing::Test {
 protected:
  Cache() { setenv("CLTALLY_CACHE_DIR", cache.c_str(), 1); }
  ~Cache() override { setenv("CLTALLY_CACHE_DIR", "", 1); }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(cache), {}}; }

  /// Into an empty cache.
  [[nodiscard]] fs::path store(const std::string& key, const std::string& binary) const {
    disk_cache::store(key, binary);
    EXPECT_EQ(disk_cache::load(key), binary);
    return files().at(0);
  }

  const TemporaryFolder folder;
  const fs::path cache = folder.path() / "cache";
};

TEST_F(Cache, EachCallOfABuildFailsInTurn) {
  ASSERT_EQ(programs_compiled(), 1U);
  for (const bool is_stored : {true, false}) {
    for_each_failure([&](std::uint64_t skipped) {
      if (!is_stored) fs::remove_all(cache);
      const Queue on = in_new_context(queue());
      const auto job = [&] { EXPECT_EQ(sum(on, to_device(on, std::vector{1, 2, 3})).get(), 6); };
      driver::refuse_call(skipped, "Program");
      const bool failed = meets_failure(job);
      job();
      return failed;
    });
  }
}

TEST_F(Cache, AnotherDriversEntryIsLeftAlone) {
  ASSERT_EQ(programs_compiled(), 1U);
  for (const unsigned query : {CL_DRIVER_VERSION, CL_PLATFORM_VERSION, CL_DEVICE_NAME}) {
    driver::disguise(query);
    EXPECT_EQ(programs_compiled(), 1U) << query;
  }
  driver::disguise(0);
  EXPECT_EQ(programs_compiled(), 0U);
}

TEST_F(Cache, EveryTruncationAndEveryChangedByteIsAMiss) {
  const fs::path path = store("key", "binary");
  std::ifstream file(path, std::ios::binary);
  const std::string whole(std::istreambuf_iterator<char>(file), {});
  const auto load = [&](const std::string& entry) {
    std::ofstream(path, std::ios::binary) << entry;
    return disk_cache::load("key");
  };
  for (std::size_t position = 0; position < whole.size(); ++position) {
    std::string changed = whole;
    changed[position] ^= 1;
    EXPECT_FALSE(load(changed)) << position;
    EXPECT_FALSE(load(whole.substr(0, position))) << position;
  }
  EXPECT_FALSE(load(whole + '\0'));
  EXPECT_EQ(load(whole), "binary");
  fs::resize_file(path, std::uint64_t{1} << 36U);
  EXPECT_FALSE(disk_cache::load("key"));
}

TEST_F(Cache, AnEntryUnderAnotherKeysNameIsAMiss) {
  const fs::path name = store("key", "binary");
  fs::remove(name);
  fs::rename(store("keyb", "inary"), name);
  EXPECT_FALSE(disk_cache::load("key"));
}

TEST_F(Cache, IsPrivateWhateverTheUmask) {
  const mode_t before = umask(0);
  const fs::path entry = store("key", "binary");
  umask(before);
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, LoadsNothingThatAnotherUserCouldHaveWritten) {
  const fs::path entry = store("key", "binary");
  for (const auto& [path, others] :
       {std::pair(entry, fs::perms::group_write), std::pair(entry, fs::perms::others_write),
        std::pair(cache, fs::perms::others_write)}) {
    fs::permissions(path, others, fs::perm_options::add);
    EXPECT_FALSE(disk_cache::load("key")) << path;
    fs::permissions(path, others, fs::perm_options::remove);
    // Only root can give a file away.
    if (chown(path.c_str(), geteuid() + 1, getegid()) != 0) continue;
    EXPECT_FALSE(disk_cache::load("key")) << path;
    ASSERT_EQ(chown(path.c_str(), geteuid(), getegid()), 0);
  }
  EXPECT_EQ(disk_cache::load("key"), "binary");
}

TEST_F(Cache, ALinkOrAPipeInAnEntrysPlaceIsReplaced) {
  const fs::path entry = store("key", "binary");
  const fs::path elsewhere = folder.path() / "elsewhere";
  fs::rename(entry, elsewhere);
  fs::create_symlink(elsewhere, entry);
  EXPECT_FALSE(disk_cache::load("key"));
  EXPECT_FALSE(fs::is_symlink(store("key", "newer")));
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), S_IRUSR | S_IWUSR), 0);
  EXPECT_FALSE(disk_cache::load("key"));
  EXPECT_TRUE(fs::is_regular_file(store("key", "newer")));
}

TEST_F(Cache, AReadOnlyOneServesWhatItHas) {
  ASSERT_EQ(programs_compiled(), 1U);
  fs::permissions(cache, fs::perms::owner_write, fs::perm_options::remove);
  in_own_thread([&] {
    ASSERT_TRUE(drop_capabilities());
    EXPECT_EQ(programs_compiled(), 0U);
    driver::disguise(CL_DRIVER_VERSION);
    EXPECT_EQ(programs_compiled(), 1U);
    driver::disguise(0);
    disk_cache::store("key", "binary");
  });
  EXPECT_EQ(files().size(), 1U);
  fs::permissions(cache, fs::perms::owner_all);
}

TEST_F(Cache, ALimitOnFileSizesKeepsTheOldEntryAndKillsNobody) {
  (void)store("key", "binary");
  {
    const ResourceCap cap(RLIMIT_FSIZE, 1000);
    disk_cache::store("key", std::string(2000, 'x'));
  }
  EXPECT_EQ(disk_cache::load("key"), "binary");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(Cache, AFullDiskKeepsTheOldEntryAndNoPartOfTheNew) {
  (void)queue();
  in_own_thread([&] {
    if (!mount_small_disk(folder.path())) GTEST_SKIP() << "this user may not mount a small file system";
    (void)store("key", "binary");
    disk_cache::store("key", std::string(9000, 'x'));
    EXPECT_EQ(programs_compiled(), 1U);
    EXPECT_EQ(disk_cache::load("key"), "binary");
    EXPECT_EQ(files().size(), 1U);
  });
}

TEST_F(Cache, DropsTheLeastRecentlyUsedBeyond256MiB) {
  const auto age = [](const fs::path& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  };
  age(store("used again", "binary"), 9);
  const std::array names = {"0123456789abcdef.bin", "1123456789abcdef.bin", "2123456789abcdef.bin",
                            "3123456789abcdef.bin.part7", "the user's own.bin"};
  int hours = 0;
  for (const char* name : names) {
    std::ofstream(cache / name).close();
    fs::resize_file(cache / name, 100U << 20U);
    age(cache / name, ++hours);
  }
  ASSERT_TRUE(disk_cache::load("used again"));
  disk_cache::store("new", "binary");
  EXPECT_TRUE(disk_cache::load("used again") && disk_cache::load("new"));
  for (std::size_t k = 0; k < names.size(); ++k)
    EXPECT_EQ(fs::exists(cache / names[k]), k < 2 || k == 4) << names[k];
}

TEST_F(Cache, ThreadsNeverSeePartOfAnEntry) {
  const std::string binary(100'000, 'x');
  std::vector<std::future<void>> threads(8);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int round = 0; round < 20; ++round) {
        disk_cache::store("key", binary);
        EXPECT_TRUE(disk_cache::load("key") == binary);
      }
    });
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(files().size(), 1U);
}

}  // namespace
}  // namespace cltally::test
