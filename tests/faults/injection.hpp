// Shared by the tests that make the driver fail.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "faulty_driver.hpp"
#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {

enum class QueueKind : std::uint8_t { own, in_order, out_of_order };

/// With an empty pool, in the context of queue(), which keeps the programs.
inline Queue new_queue(QueueKind kind) {
  const Queue& beside = queue();
  if (kind == QueueKind::own) return {};
  const cl_command_queue_properties order =
      kind == QueueKind::in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return Queue(make_command_queue(beside, order).get());
}

/// Runs `job` with the driver armed, and returns whether it met the failure. That must then come back as a
/// DeviceError, unless the library can do without the function.
inline bool meets_failure(const std::function<void()>& job) {
  bool threw = false;
  try {
    job();
  } catch (const DeviceError&) {
    threw = true;
  }
  const std::string failed = driver::disarm().value_or("");
  // Some have a second try or a fallback, and some are called only while cleaning up.
  const auto is_part = [&](const char* part) { return failed.find(part) != std::string::npos; };
  const std::array dispensable = {"Release",       "IDs",    "Program", "EventInfo", "CreateBuffer",
                                  "MemObjectInfo", "Finish", "Unmap",   "Flush"};
  if (std::ranges::none_of(dispensable, is_part)) {
    EXPECT_EQ(threw, !failed.empty()) << failed;
  }
  return !failed.empty();
}

/// Calls `attempt` with 0, 1, 2... for as long as it meets a failure, and expects none to leak.
inline void for_each_failure(const std::function<bool(std::uint64_t)>& attempt) {
  const auto before = driver::references();
  std::uint64_t skipped = 0;
  for (bool failed = true; failed && !::testing::Test::HasFailure(); ++skipped) {
    SCOPED_TRACE("failing after " + std::to_string(skipped));
    failed = attempt(skipped);
    EXPECT_EQ(driver::references(), before);
    EXPECT_EQ(driver::take_violations(), std::vector<std::string>());
  }
  EXPECT_TRUE(skipped > 1 || ::testing::Test::HasFailure()) << "nothing failed";
}

}  // namespace cltally::test
