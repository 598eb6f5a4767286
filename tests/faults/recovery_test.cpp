// Failures that concern a queue, memory or a kept object rather than one operation.
#include "injection.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t bins = 4099;

class Recovery : public ::testing::Test {
 protected:
  [[nodiscard]] AnyArray totals(const Queue& on, const WaitList& after = {}) const {
    return bincount(on, upload(index, on), upload(weights, on), {.bins = bins, .after = after});
  }

  const HostArray index = sample_indices(i32, 1201, bins);
  const HostArray weights = sample(f32, index.size(), Spread::wide);
  const HostArray expected = exact_bincount(index, weights, HostArray(f32, bins));
};

TEST_F(Recovery, OpeningAQueue) {
  release_queues();
  for_each_failure([](std::uint64_t skipped) {
    const auto job = [] {
      const Queue own;
      const Queue borrowed(own.native());
      EXPECT_EQ(borrowed.context(), own.context());
    };
    driver::refuse_call(skipped);
    const bool failed = meets_failure(job);
    job();
    return failed;
  });
  EXPECT_TRUE(driver::references().empty());
}

TEST_F(Recovery, ACancelledCallWhoseResultNobodyReads) {
  ASSERT_TRUE(same(totals(queue()), expected));
  for (const QueueKind kind : {QueueKind::own, QueueKind::in_order, QueueKind::out_of_order}) {
    for_each_failure([&](std::uint64_t skipped) {
      const Queue on = new_queue(kind);
      const auto gate = make_user_event(on.context());
      require_success(clSetUserEventStatus(gate.get(), CL_COMPLETE));
      driver::cancel_command(skipped);
      (void)totals(on, {gate.get()});
      const bool failed = driver::disarm().has_value();
      EXPECT_TRUE(same(totals(on), expected));
      return failed;
    });
  }
}

TEST_F(Recovery, AUserEventThatHasFailed) {
  const auto gate = make_user_event(queue().context());
  require_success(clSetUserEventStatus(gate.get(), -1));
  EXPECT_THROW((void)totals(queue(), {gate.get()}), DeviceError);
  EXPECT_TRUE(same(totals(queue()), expected));
}

TEST_F(Recovery, ACancelledResultFeedsNoLaterCall) {
  for (const QueueKind kind : {QueueKind::in_order, QueueKind::out_of_order}) {
    const Queue on = new_queue(kind);
    driver::cancel_command(0);
    const AnyArray undone = totals(on);
    ASSERT_TRUE(driver::disarm());
    EXPECT_THROW((void)sum(on, undone).get(), DeviceError);
    EXPECT_THROW(undone.wait(), DeviceError);
  }
}

TEST_F(Recovery, CancelledCallsLeaveNoBufferMarkedBusy) {
  const Queue on = new_queue(QueueKind::out_of_order);
  ASSERT_TRUE(same(totals(on), expected));
  const std::uint64_t pooled = on.usage().pooled_bytes;
  // More than may be busy at once, and too few for the next command to be a fetch of their records.
  for (int call = 0; call < 24; ++call) {
    driver::cancel_command(0);
    (void)totals(on);
    ASSERT_TRUE(driver::disarm());
  }
  EXPECT_TRUE(same(totals(on), expected));
  EXPECT_LE(on.usage().pooled_bytes, pooled);
}

TEST_F(Recovery, APlanOutlivesAFailedFirstUse) {
  const auto apply = [&](const Plan& plan) { EXPECT_TRUE(same(plan(upload(weights)), expected)); };
  apply(Plan(queue(), upload(index), {.bins = bins}));
  for (const bool cancels : {false, true}) {
    for_each_failure([&](std::uint64_t skipped) {
      const Queue on = new_queue(QueueKind::own);
      const Plan plan(on, upload(index), {.bins = bins});
      cancels ? driver::cancel_command(skipped) : driver::refuse_call(skipped);
      const bool failed = meets_failure([&] { apply(plan); });
      apply(plan);
      return failed;
    });
  }
}

TEST_F(Recovery, BorrowedMemoryIsNoLongerInUseAfterAnError) {
  if (queue().device().kind != DeviceKind::cpu) GTEST_SKIP() << "other devices get a copy";
  const auto job = [&](const Queue& on) {
    EXPECT_TRUE(same(sum(on, AnyArray::borrow(on, f32, weights.data(), weights.size())), exact_sum(weights)));
  };
  job(queue());
  for_each_failure([&](std::uint64_t skipped) {
    const Queue on = new_queue(QueueKind::in_order);
    driver::refuse_call(skipped);
    const bool failed = meets_failure([&] { job(on); });
    EXPECT_TRUE(driver::is_idle());
    return failed;
  });
}

TEST_F(Recovery, AnArrayOnHugePages) {
  const HostArray values = counting(i32, 1U << 20U);
  queue().trim();
  for_each_failure([&](std::uint64_t skipped) {
    driver::refuse_call(skipped);
    return meets_failure([&] { EXPECT_TRUE(same(upload(values), values)); });
  });
}

TEST_F(Recovery, ThePoolMakesRoomOnAFullDevice) {
  const Queue on = new_queue(QueueKind::own);
  const HostArray values = sample(f32, 20'011);
  const AnyArray array = upload(values, on);
  scan(on, array).wait();
  driver::limit_memory(driver::buffer_bytes());
  EXPECT_NO_THROW(EXPECT_TRUE(same(scan(on, array.slice(0, 9001)), exact_scan(values.slice(0, 9001)))));
  EXPECT_THROW(scan(on, array, {.type = f64}), DeviceError);
  driver::limit_memory(std::nullopt);
  EXPECT_TRUE(same(scan(on, array), exact_scan(values)));
}

TEST(Specification, SmallCallsLeaveNoObjectAlive) {
  for (const QueueKind kind : {QueueKind::own, QueueKind::in_order, QueueKind::out_of_order}) {
    const Queue on = new_queue(kind);
    const AnyArray values = upload(counting(f32, 4), on);
    const auto references_after = [&](int calls) {
      for (int call = 1; call <= calls; ++call) {
        const Future<Value> total = sum(on, values);
        if (call % 50 == 0) total.wait();
      }
      EXPECT_TRUE(same(sum(on, values), numbers(f32, {6})));
      on.finish();
      auto references = driver::references();
      // An idle buffer remembers its last user.
      EXPECT_LE(references["event"], references["buffer"]);
      on.trim();
      return driver::references();
    };
    const auto first = references_after(1);
    EXPECT_EQ(references_after(10'000), first);
  }
}

TEST(Specification, AQueueIsFlushedBeforeAnotherWaitsForIt) {
  const HostArray values = sample(f32, 1201);
  const Queue other = new_queue(QueueKind::own);
  EXPECT_TRUE(
      same(scan_into(other, upload(values), AnyArray(queue(), f32, values.size())), exact_scan(values)));
  EXPECT_TRUE(same(sum(queue(), scan(other, upload(values))), exact_sum(exact_scan(values))));
  EXPECT_EQ(driver::take_violations(), std::vector<std::string>());
}

TEST(Specification, EmptyInputsMakeNoEmptyCommands) {
  for (const QueueKind kind : {QueueKind::own, QueueKind::out_of_order}) {
    const Queue on = new_queue(kind);
    const AnyArray floats(on, f32, 0);
    const AnyArray ints(on, i32, 0);
    for (int again = 0; again < 2; ++again) {
      for (const AnyArray& result : {scan(on, floats), sort(on, ints), select(on, floats, "x < 0").kept(),
                                     bincount(on, ints, floats, {.bins = 0}),
                                     scatter(on, ints, floats, ScatterOp::max, {.bins = 0})}) {
        EXPECT_EQ(download(result).size(), 0U);
        EXPECT_NE(result.event().native(), nullptr);
      }
    }
  }
  EXPECT_EQ(driver::take_violations(), std::vector<std::string>());
}

TEST(Specification, ABufferThatTheHostMayNotReadServesKernelsAlone) {
  HostArray values = sample(f32, 9);
  for (const cl_mem_flags flag : {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY}) {
    const auto buffer = make_buffer(queue().context(), flag | CL_MEM_COPY_HOST_PTR, 36, values.data());
    const AnyArray array(queue(), f32, buffer.get(), values.size());
    EXPECT_TRUE(same(sum(queue(), array), exact_sum(values)));
    EXPECT_TRUE(refused("host", [&] { (void)download(array); }));
  }
}

}  // namespace
}  // namespace cltally::test
