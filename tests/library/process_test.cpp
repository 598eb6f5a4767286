// What a new process sees: the kernel cache on disk, and a machine with no OpenCL device.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "support/child.hpp"

namespace cltally::test {
namespace {

namespace fs = std::filesystem;

class DiskCache : public ::testing::Test {
 protected:
  static constexpr const char* from_cache = "total 6, compiled 0";
  static constexpr const char* from_source = "total 6, compiled 1";

  static Child start(const fs::path& cache) { return Child("CLTALLY_CACHE_DIR=" + shell_quoted(cache)); }
  [[nodiscard]] std::string run() const { return start(cache).output(); }

  void expect_eight_at_once_to_be_right() const {
    std::vector<Child> children;
    children.reserve(8);
    for (int i = 0; i < 8; ++i) children.push_back(start(cache));
    for (Child& child : children) {
      const std::string output = child.output();
      EXPECT_TRUE(output == from_cache || output == from_source) << output;
    }
  }

  /// Fails the test unless the cache holds one entry and no leftovers.
  [[nodiscard]] fs::path only_entry() const {
    std::vector<fs::path> files;
    for (const auto& file : fs::recursive_directory_iterator(cache)) {
      if (file.is_regular_file()) files.push_back(file.path());
    }
    EXPECT_EQ(files.size(), 1U);
    EXPECT_EQ(files.at(0).extension(), ".bin");
    return files.at(0);
  }

  const TemporaryFolder folder;
  const fs::path cache = folder.path() / "not yet made";
};

TEST_F(DiskCache, SparesTheNextProcessTheCompilation) {
  EXPECT_EQ(run(), from_source);
  EXPECT_EQ(run(), from_cache);
}

TEST_F(DiskCache, ADamagedEntryIsRebuilt) {
  ASSERT_EQ(run(), from_source);
  const fs::path entry = only_entry();
  for (const std::uintmax_t size : {fs::file_size(entry) / 2, std::uintmax_t{3}, std::uintmax_t{0}}) {
    fs::resize_file(entry, size);
    EXPECT_EQ(run(), from_source) << "cut to " << size << " bytes";
  }
  {
    std::fstream file(entry, std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(static_cast<std::streamoff>(fs::file_size(entry) / 2));
    file << "the right length, but the wrong bytes";
  }
  EXPECT_EQ(run(), from_source);
  EXPECT_EQ(run(), from_cache);
}

TEST_F(DiskCache, EightProcessesShareIt) {
  expect_eight_at_once_to_be_right();
  const fs::path entry = only_entry();
  fs::resize_file(entry, fs::file_size(entry) / 2);
  expect_eight_at_once_to_be_right();
  EXPECT_EQ(only_entry(), entry);
  EXPECT_EQ(run(), from_cache);
}

TEST_F(DiskCache, CallsWorkWhereItCannotBeWritten) {
  const fs::path file = folder.path() / "a file";
  std::ofstream(file) << "not a folder";
  EXPECT_EQ(start(file / "cache").output(), from_source);
}

TEST(NoDevice, TheErrorSaysWhatToInstall) {
  const TemporaryFolder no_drivers;
  const std::string output =
      Child("-u CLTALLY_DEVICE -u CLTALLY_PATH -u OCL_ICD_FILENAMES CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=" +
            shell_quoted(no_drivers.path()))
          .output();
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "DeviceError", output);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "pocl-opencl-icd", output);
}

}  // namespace
}  // namespace cltally::test
