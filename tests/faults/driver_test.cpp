// What the library asks of a driver, and what it must not take for granted.
#include <chrono>
#include <cstdlib>
#include <future>

#include "injection.hpp"

namespace cltally::test {
namespace {

TEST(Driver, AKernelsOwnLimitOnItsGroupIsKept) {
  if (queue().path() != Path::portable || queue().device().kind != DeviceKind::cpu) GTEST_SKIP();
  // A process asks for the limit once, so this takes a new one.
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto run = [] {
    driver::limit_groups(16);
    const HostArray terms = sample(f32, 1000);
    std::_Exit(same(sum(queue(), upload(terms)), exact_sum(terms)) ? 0 : 1);
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), "");
}

TEST(Driver, TooManyArgumentsAreRefused) {
  std::size_t room = 0;
  clGetDeviceInfo(queue().device().id, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof room, &room, nullptr);
  Expression expression("x");
  while (expression.arguments.size() * sizeof(cl_long16) <= room)
    expression.arguments.emplace_back("a" + std::to_string(expression.arguments.size()), cl_long16{});
  EXPECT_TRUE(
      refused("arguments", [&] { sum(queue(), transform(upload(counting(f32, 3)), f32, expression)); }));
}

TEST(Driver, AUsersOtherQueueIsFlushedBeforeWeWaitForIt) {
  const AnyArray terms = upload(counting(f32, 3));
  sum(queue(), terms).wait();
  const auto other = make_command_queue(queue(), 0);
  cl_event gate = clCreateUserEvent(queue().context(), nullptr);
  cl_event marker = nullptr;
  clEnqueueMarkerWithWaitList(other.get(), 1, &gate, &marker);
  const auto total = sum(queue(), terms, {.after = {marker}});
  EXPECT_EQ(driver::take_violations(), std::vector<std::string>());
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_TRUE(same(total, numbers(f32, {3})));
  clReleaseEvent(marker);
  clReleaseEvent(gate);
}

TEST(Driver, ACompilationHoldsUpNoOtherThread) {
  const AnyArray terms = upload(counting(f32, 3));
  sum(queue(), terms).wait();
  std::future<void> other;
  bool is_through = false;
  driver::before_next_build([&] {
    other = std::async(std::launch::async, [&] { sum(queue(), terms).wait(); });
    is_through = other.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  });
  EXPECT_TRUE(same(sum(queue(), transform(terms, f32, "x + 12345")), numbers(f32, {37'038})));
  EXPECT_TRUE(is_through);
}

TEST(Driver, AnOverflowRecordCostsASmallResultNoCommand) {
  const Queue on;
  const AnyArray index = upload(counting(i32, 3), on);
  const AnyArray weights = upload(counting(i64, 3), on);
  const auto commands_for = [&](std::optional<Type> type) {
    std::uint64_t before = 0;
    for (int round = 0; round < 3; ++round) {
      before = driver::commands();
      (void)download(
          bincount(on, index, weights, {.bins = 3, .out_of_range = OutOfRange::drop, .type = type}));
    }
    return driver::commands() - before;
  };
  EXPECT_EQ(commands_for(std::nullopt), commands_for(i64));
}

}  // namespace
}  // namespace cltally::test
