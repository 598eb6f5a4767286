// Choosing a device, borrowing a user's queue, waiting for events, and sharing between threads.
#include <chrono>
#include <cstdlib>
#include <future>
#include <latch>
#include <vector>

#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

/// One call of every operation on the same floats, none of them awaited.
struct EveryCall {
  EveryCall(const Queue& on, const AnyArray& values, const AnyArray& index, const WaitList& after = {})
      : total(sum(on, values, {.after = after})),
        prefixes(scan(on, values, {.after = after})),
        top(argmax(on, values, {.after = after})),
        negatives(select(on, values, "x < 0", {.after = after})),
        bins(bincount(on, index, values, {.bins = 100, .after = after})) {}

  [[nodiscard]] std::vector<Event> events() const {
    return {total.event(), prefixes.event(), top.event(), negatives.event(), bins.event()};
  }

  void expect_results_for(const HostArray& values, const HostArray& index) const {
    EXPECT_TRUE(same(total, exact_sum(values)));
    EXPECT_TRUE(same(prefixes, exact_scan(values)));
    EXPECT_TRUE(is_extreme(End::high, top, values));
    EXPECT_TRUE(same(negatives.kept(), values.take(positions_where(values, [](Real x) { return x < 0; }))));
    EXPECT_TRUE(same(bins, exact_bincount(index, values, HostArray(f32, 100))));
  }

  Future<Value> total;
  AnyArray prefixes;
  FutureExtremum<Value> top;
  Selection negatives;
  AnyArray bins;
};

cl_int status_of(const Event& event) {
  return info<cl_int>(clGetEventInfo, event.native(), CL_EVENT_COMMAND_EXECUTION_STATUS);
}

TEST(Queue, RunsThePathThatTheEnvironmentNames) {
  const char* named = std::getenv("CLTALLY_PATH");
  const Path expected = named != nullptr ? path_named(named) : queue().device().paths.front();
  EXPECT_EQ(name_of(queue().path()), name_of(expected));
  EXPECT_EQ(name_of(tiny_queue().path()), name_of(expected));
  RecordProperty("device", queue().device().name);
}

TEST(Queue, OptionsChooseTheDeviceAndPath) {
  const std::vector<Device> all = devices();
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Path path : all[i].paths) {
      const Queue chosen({.device = std::to_string(i), .path = path});
      EXPECT_EQ(chosen.device().id, all[i].id);
      EXPECT_EQ(name_of(chosen.path()), name_of(path));
    }
  }
  const Device& device = all.back();
  EXPECT_EQ(Queue({.device = device.name}).device().name, device.name);
  EXPECT_EQ(Queue({.device = device.platform}).device().platform, device.platform);
  EXPECT_THROW(Queue({.device = "no such device"}), Error);
  EXPECT_THROW(Queue({.device = std::to_string(all.size())}), Error);
  EXPECT_THROW((void)path_named("quick"), UsageError);
  if (device.kind == DeviceKind::cpu) {
    EXPECT_THROW(Queue({.device = "cpu", .path = Path::nvidia}), Error);
  }
}

TEST(Queue, ThreadsMakeTheirFirstCallsAtOnce) {
  constexpr std::ptrdiff_t threads = 8;
  const Queue fresh = in_new_context(queue());
  const HostArray index = sample_indices(i32, 20'011, 100);
  std::latch start(threads);
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (std::uint64_t thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [&, thread] {
      const HostArray values = sample(f32, index.size(), Spread::wide, thread);
      start.arrive_and_wait();
      for (int round = 0; round < 5; ++round) {
        EveryCall(fresh, upload(values, fresh), upload(index, fresh)).expect_results_for(values, index);
      }
    }));
  }
  for (auto& thread : running) thread.get();
}

class BorrowedQueue : public ::testing::TestWithParam<cl_command_queue_properties> {
 protected:
  void SetUp() override {
    const auto offered =
        info<cl_command_queue_properties>(clGetDeviceInfo, queue().device().id, CL_DEVICE_QUEUE_PROPERTIES);
    if ((offered & GetParam()) != GetParam()) GTEST_SKIP() << "the device has no out-of-order queues";
  }

  /// The user's own reference is gone on return.
  static Queue borrowed() { return Queue(make_command_queue(queue(), GetParam()).get(), queue().path()); }

  const HostArray index = sample_indices(i32, many, 100);
};

TEST_P(BorrowedQueue, IsTheQueueThatCallsRunOn) {
  const auto own = make_command_queue(queue(), GetParam());
  const Queue on(own.get(), queue().path());
  EXPECT_EQ(on.native(), own.get());
  EXPECT_EQ(on.context(), queue().context());
  const Future<Value> total = sum(on, upload(filled(f32, many, 1), on));
  require_success(clFinish(own.get()));
  EXPECT_EQ(status_of(total.event()), CL_COMPLETE);
  EXPECT_TRUE(same(total, numbers(f32, {many})));
}

TEST_P(BorrowedQueue, CallsInFlightDoNotShareScratch) {
  const Queue on = borrowed();
  const AnyArray index_array = upload(index, on);
  std::vector<HostArray> inputs;
  std::vector<AnyArray> arrays;
  for (const Spread spread : spreads) {
    inputs.push_back(sample(f32, many, spread));
    arrays.push_back(upload(inputs.back(), on));
  }
  std::vector<EveryCall> calls;
  calls.reserve(arrays.size());
  for (const AnyArray& values : arrays) calls.emplace_back(on, values, index_array);
  for (std::size_t i = 0; i < calls.size(); ++i) calls[i].expect_results_for(inputs[i], index);
}

TEST_P(BorrowedQueue, ResultsChainWithoutWaitLists) {
  const Queue on = borrowed();
  HostArray expected = sample(f32, many);
  AnyArray chained = upload(expected, on);
  // Each step drops the array before it, whose memory must not be reused while it is still being read.
  for (int step = 0; step < 4; ++step) chained = scan(on, chained);
  const Future<Value> total = sum(on, chained);
  for (int step = 0; step < 4; ++step) expected = exact_scan(expected);
  EXPECT_TRUE(same(total, exact_sum(expected)));
  EXPECT_TRUE(same(chained, expected));
}

TEST_P(BorrowedQueue, CallsReturnAtOnceAndHonourTheirWaitLists) {
  const Queue on = borrowed();
  const HostArray values = sample(f32, many, Spread::outliers);
  const AnyArray array = upload(HostArray(f32, many), on);
  const AnyArray index_array = upload(index, on);
  EveryCall(on, array, index_array).expect_results_for(HostArray(f32, many), index);

  // The real values arrive on another queue, once the gate opens.
  const auto gate = make_user_event(on.context());
  const auto other = make_command_queue(on);
  cl_event gate_handle = gate.get();
  cl_event written = nullptr;
  require_success(clEnqueueWriteBuffer(other.get(), array.native(), CL_FALSE, 4 * array.offset(), 4 * many,
                                       values.data(), 1, &gate_handle, &written));
  const Owned<cl_event> owned_written(written, clReleaseEvent);
  require_success(clFlush(other.get()));

  auto calling = std::async(std::launch::async, [&] {
    EveryCall calls(on, array, index_array, {Event(), written});
    require_success(clFlush(on.native()));
    for (const Event& event : calls.events()) EXPECT_GT(status_of(event), CL_COMPLETE);
    return calls;
  });
  // The limit only turns a deadlock into a failure.
  EXPECT_EQ(calling.wait_for(std::chrono::minutes(2)), std::future_status::ready) << "a call blocked";
  require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  calling.get().expect_results_for(values, index);
}

TEST_P(BorrowedQueue, AUsersCommandCanWaitForAResult) {
  const Queue on = borrowed();
  const AnyArray prefixes = scan(on, upload(filled(f32, many, 1), on));
  skip_without(on.native());
  cl_event done = prefixes.event().native();
  HostArray read(f32, many);
  require_success(clEnqueueReadBuffer(on.native(), prefixes.native(), CL_TRUE, 4 * prefixes.offset(),
                                      4 * many, read.data(), 1, &done, nullptr));
  EXPECT_TRUE(same(read, counting(f32, many, 1)));
}

INSTANTIATE_TEST_SUITE_P(Order, BorrowedQueue, ::testing::Values(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                         [](const auto& each) { return each.param == 0 ? "kept" : "free"; });

}  // namespace
}  // namespace cltally::test
