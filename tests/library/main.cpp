#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>

#include "support/child.hpp"
#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// What ctest is told to count as a skip.
constexpr int skipped = 77;

/// Whether CLTALLY_DEVICE names one.
bool has_nvidia_device() {
  try {
    return std::ranges::count(Queue({.path = Path::portable}).device().paths, Path::nvidia) != 0;
  } catch (const DeviceError& error) {
    std::cout << error.what() << '\n';
    return false;
  }
}

int run(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  // The user's stored tuning is neither read nor written.
  setenv("CLTALLY_TUNING_DIR", "", 1);
  const std::string_view flag = argc > 1 ? argv[1] : "";
  if (flag == child_flag) return child_main();
  if (flag == "--needs-nvidia" && !has_nvidia_device()) {
    std::cout << "Skipped: no NVIDIA device.\n";
    return skipped;
  }
  remember_program(argv[0]);
  // Properties repeat from run to run, unless the caller asks for another seed.
  setenv("RC_PARAMS", full_run() ? "seed=1 max_success=1000" : "seed=1 max_success=100", 0);
  const int status = RUN_ALL_TESTS();
  release_queues();
  return status;
}

}  // namespace
}  // namespace cltally::test

int main(int argc, char** argv) {
  try {
    return cltally::test::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
