#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "io/result_writer.hpp"
#include "reading.hpp"

namespace cltally::cli {
namespace {

namespace fs = std::filesystem;

class Output : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "cltally-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    path = folder / "out.csv";
    std::ofstream(path) << "old";
  }

  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::string content() const {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  void expect_untouched() const {
    EXPECT_EQ(content(), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  }

  fs::path folder;
  std::string path;
};

TEST_F(Output, ReplacesTheFileOnlyOnCommitAndKeepsItsMode) {
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(path, mode);
  OutputFile file(path);
  file.write("new");
  EXPECT_EQ(content(), "old");
  file.commit();
  EXPECT_EQ(content(), "new");
  EXPECT_EQ(fs::status(path).permissions(), mode);
}

TEST_F(Output, WritesThroughALink) {
  fs::create_symlink("out.csv", folder / "link.csv");
  ResultWriter(folder / "link.csv").write_value(0.1F);
  EXPECT_EQ(content(), "0.1\n");
  EXPECT_TRUE(fs::is_symlink(folder / "link.csv"));
}

TEST_F(Output, AFailureHalfwayLeavesTheOldFile) {
  const auto fetch = [](std::uint64_t first, std::uint64_t count, void* destination) {
    if (first > 0) throw RunError("the device was lost");
    std::memset(destination, 0, count);
  };
  EXPECT_THROW(ResultWriter(path).write_array(Scalar::u8, 1 << 20, fetch), RunError);
  expect_untouched();
}

TEST_F(Output, RunningOutOfSpaceLeavesTheOldFile) {
  const auto write_too_much = [&] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    const std::string message = message_of<RunError>([&] { OutputFile(path).write(std::string(2000, 'x')); });
    std::_Exit(message.starts_with("cannot write") ? 0 : 1);
  };
  EXPECT_EXIT(write_too_much(), testing::ExitedWithCode(0), "");
  expect_untouched();
}

TEST_F(Output, AnInterruptLeavesTheOldFile) {
  const auto interrupted = [&] {
    OutputFile file(path);
    file.write("new");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGTERM), "");
  expect_untouched();
}

TEST_F(Output, AKillLeavesTheOldFileAndNoLitter) {
  const auto killed = [&] {
    OutputFile file(path);
    file.write("new");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(killed(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(content(), "old");
  const int nameless = open(folder.c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (nameless < 0) GTEST_SKIP() << "this file system needs a name for every file";
  close(nameless);
  expect_untouched();
}

TEST_F(Output, AFailedRenameLeavesNoLitter) {
  {
    OutputFile file(folder / "new.csv");
    file.write("new");
    fs::create_directory(folder / "new.csv");
    EXPECT_THROW(file.commit(), RunError);
  }
  fs::remove(folder / "new.csv");
  expect_untouched();
}

TEST_F(Output, AnImpossiblePlaceIsRefusedAtOnce) {
  fs::create_directory(folder / "folder.csv");
  for (const std::string name : {"missing/out.csv", "folder.csv", "out.csv/out.csv", "out.xlsx"}) {
    EXPECT_THAT(message_of<RunError>([&] { const ResultWriter writer(folder / name); }), HasSubstr(name));
  }
}

}  // namespace
}  // namespace cltally::cli
