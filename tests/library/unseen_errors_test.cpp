// An error that a kernel finds reaches whoever reads the memory, or else finish().
#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

class UnseenErrors : public ::testing::TestWithParam<bool> {
 protected:
  static Queue open() {
    if (GetParam()) return {};
    return Queue(make_command_queue(queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get());
  }

  /// Counts 0, 1 and `last` into three bins.
  [[nodiscard]] AnyArray indices(Real last) const { return upload(numbers(i32, {0, 1, last}), on); }
  AnyArray add(const AnyArray& index, const AnyArray& out, const WaitList& after = {}) const {
    return bincount_into(on, index, out, {.add = true, .after = after});
  }

  static std::int64_t raised(const std::function<void()>& call) {
    try {
      call();
    } catch (const IndexError& error) {
      return error.value();
    }
    return 0;
  }

  [[nodiscard]] std::int64_t raised_by_finish() const {
    return raised([&] { on.finish(); });
  }

  const Queue on = open();
  const AnyArray table = upload(HostArray(i64, 9), on);
};

INSTANTIATE_TEST_SUITE_P(InOrderOrNot, UnseenErrors, ::testing::Bool());

TEST_P(UnseenErrors, AnyViewOfTheMemoryRaisesThemOnce) {
  add(indices(7), table.slice(3, 3));
  EXPECT_TRUE(same(table.slice(0, 3), HostArray(i64, 3)));
  EXPECT_EQ(raised([&] { (void)download(table.slice(5, 2)); }), 7);
  EXPECT_TRUE(same(table, HostArray(i64, 9)));
  EXPECT_TRUE(same(add(indices(2), table.slice(3, 3)), filled(i64, 3, 1)));
  EXPECT_EQ(raised_by_finish(), 0);
}

TEST_P(UnseenErrors, SoDoesANewViewOfTheUsersBuffer) {
  cl_int status = CL_SUCCESS;
  skip_without(on.context());
  cl_mem buffer = clCreateBuffer(on.context(), CL_MEM_READ_WRITE, 72, nullptr, &status);
  bincount_into(on, indices(7), AnyArray(on, i64, buffer, 3, 3));
  EXPECT_EQ(raised([&] { AnyArray(on, u8, buffer, 72).wait(); }), 7);
  clReleaseMemObject(buffer);

  const AnyArray result = bincount(on, indices(8), {.bins = 3});
  EXPECT_EQ(raised([&] { AnyArray(on, i64, result.native(), 1).wait(); }), 8);
}

TEST_P(UnseenErrors, TheyPassToWhatIsComputedFromTheMemory) {
  add(indices(7), table.slice(3, 3));
  EXPECT_EQ(raised([&] { (void)max(on, table).get(); }), 7);
  EXPECT_EQ(raised_by_finish(), 0);
}

TEST_P(UnseenErrors, FinishRaisesEachThatNobodyHasSeen) {
  const AnyArray read = bincount(on, indices(5), {.bins = 3});
  const AnyArray kept = bincount(on, indices(6), {.bins = 3});
  bincount(on, indices(7), {.bins = 3});
  EXPECT_EQ(raised([&] { read.wait(); }), 5);
  on.wait();
  EXPECT_EQ(raised_by_finish(), 6);
  EXPECT_EQ(raised_by_finish(), 7);
  EXPECT_EQ(raised_by_finish(), 0);
  EXPECT_EQ(raised([&] { kept.wait(); }), 6);
}

TEST_P(UnseenErrors, OverwritingLeavesThemToFinish) {
  const AnyArray bad = add(indices(7), table.slice(0, 3));
  bincount_into(on, indices(2), table.slice(0, 3), {.after = {bad.event()}}).wait();
  EXPECT_TRUE(same(table.slice(0, 3), filled(i64, 3, 1)));
  EXPECT_EQ(raised_by_finish(), 7);
}

TEST_P(UnseenErrors, AnOverflowComesWithASmallResultOrLater) {
  const AnyArray index = upload(HostArray(i32, 2), on);
  const AnyArray large = upload(filled(i64, 2, largest(i64)), on);
  const AnyArray ones = upload(filled(i64, 2, 1), on);
  for (const std::uint64_t bins : {1U, 1000U}) {
    EXPECT_THROW((void)download(bincount(on, index, large, {.bins = bins})), OverflowError);
    // Records are collected and used again meanwhile.
    for (int k = 0; k < 100; ++k) bincount(on, index, k == 9 ? large : ones, {.bins = bins});
    EXPECT_THROW(on.finish(), OverflowError);
    on.finish();
    EXPECT_EQ(download(bincount(on, index, ones, {.bins = bins})).at(0), 2);
  }
}

TEST(UnseenErrorsOfManyCalls, TakeNoMoreMemoryAndNoneIsLost) {
  const Queue on;
  const int calls = full_run() ? 100'000 : 2000;
  const AnyArray good = upload(numbers(i32, {0, 1, 2}), on);
  const AnyArray bad = upload(numbers(i32, {0, 1, 7}), on);
  const AnyArray sums = upload(HostArray(i64, 3), on);
  for (int k = 0; k < calls; ++k) {
    bincount_into(on, good, sums, {.add = true});
    bincount(on, k == calls / 2 ? bad : good, {.bins = 3});
  }
  EXPECT_LT(on.usage().buffers_allocated, 120U);
  EXPECT_TRUE(same(sums, filled(i64, 3, calls)));
  EXPECT_THROW(on.finish(), IndexError);
  on.finish();
}

}  // namespace
}  // namespace cltally::test
