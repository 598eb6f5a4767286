// Requests past the limits in docs/limits.md. Each is refused under a memory cap, with nothing launched.
#include <unistd.h>

#include <fstream>

#include "injection.hpp"
#include "resource_cap.hpp"

namespace cltally::test {
namespace {

/// Some wrap to 0 or to a small number when they are multiplied or rounded up.
constexpr std::array<std::uint64_t, 5> huge_numbers = {std::uint64_t{1} << 40U, std::uint64_t{1} << 60U,
                                                       (std::uint64_t{1} << 62U) + 1, std::uint64_t{1} << 63U,
                                                       UINT64_MAX};

/// Allows 64 MiB of address space beyond what is mapped now.
ResourceCap memory_cap() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return {RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + (64U << 20U)};
}

class Limits : public ::testing::Test {
 protected:
  static void expect_refused(const char* what, const std::function<void()>& call) {
    SCOPED_TRACE(what);
    const std::uint64_t commands = driver::commands();
    const ResourceCap cap = memory_cap();
    EXPECT_THROW(call(), Error);
    EXPECT_EQ(driver::commands(), commands);
  }

  /// Calls `check` with each huge number.
  static void for_huge(const std::function<void(std::uint64_t)>& check) {
    for (const std::uint64_t number : huge_numbers) {
      SCOPED_TRACE(number);
      check(number);
    }
  }

  const Queue& q = queue();
  const AnyArray ints = upload(counting(i32, 4));
  const AnyArray floats = upload(counting(f32, 4));
  const AnyArray none = floats.slice(0, 0);
};

TEST_F(Limits, Lengths) {
  for_huge([&](std::uint64_t n) {
    const float element = 0;
    expect_refused("new", [&] { AnyArray(q, f32, n); });
    expect_refused("copy", [&] { (void)AnyArray::copy(q, f32, &element, n); });
    expect_refused("borrow", [&] { (void)AnyArray::borrow(q, f32, &element, n); });
    expect_refused("view", [&] { AnyArray(q, f32, floats.native(), n); });
    expect_refused("sum", [&] { sum(q, generate(n, i32, "1")); });
    expect_refused("rows", [&] {
      bincount(q, generate(n, i32, "0"), generate(n, {f32, 4}, "1"), {.bins = 1, .rows = ints});
    });
  });
}

TEST_F(Limits, ResultsThatCannotFitTheDevice) {
  const AnyInput longest = generate(std::uint64_t{1} << 39U, i32, "1");
  expect_refused("scan", [&] { scan(q, longest); });
  expect_refused("select", [&] { select(q, longest, "true"); });
  expect_refused("partition", [&] { partition(q, longest, "true"); });
  expect_refused("sort", [&] { sort(q, longest); });
  expect_refused("run lengths", [&] { run_length_encode(q, longest); });
  expect_refused("by key", [&] { reduce_by_key(q, longest, longest); });
  expect_refused("plan", [&] { Plan(q, longest, {.bins = 2, .out_of_range = OutOfRange::drop}); });
}

TEST_F(Limits, Bins) {
  for_huge([&](std::uint64_t n) {
    expect_refused("bincount", [&] { bincount(q, ints, floats, {.bins = n}); });
    expect_refused("columns", [&] { bincount(q, ints.slice(0, 1), floats, {.bins = n, .columns = 4}); });
    expect_refused("scatter", [&] { scatter(q, ints, floats, ScatterOp::mean, {.bins = n}); });
    expect_refused("plan", [&] { Plan(q, ints, {.bins = n}); });
    expect_refused("accumulator", [&] { BincountAccumulator(q, n); });
    expect_refused("exact bins", [&] { ExactBins(q, n); });
    expect_refused("edges", [&] { (void)Edges::even(n, 0, 1); });
    expect_refused("spanning", [&] { (void)Edges::spanning(q, floats, n); });
  });
  const HistogramAxis axis = {floats, Edges::even(1U << 15U, 0, 1)};
  expect_refused("axes", [&] { histogram(q, {axis, axis, axis}); });
}

TEST_F(Limits, AnIndexThatAsksForTooManyBins) {
  ASSERT_TRUE(max(q, upload(numbers(u64, {0}))).get());
  for_huge([&](std::uint64_t n) {
    const AnyArray index = upload(numbers(u64, {0, static_cast<Real>(n), 1, 2}));
    const ResourceCap cap = memory_cap();
    EXPECT_THROW(bincount(q, index), DeviceError);
    EXPECT_THROW(scatter(q, index, floats, ScatterOp::max), DeviceError);
    EXPECT_THROW(Plan(q, index), DeviceError);
  });
}

TEST_F(Limits, BinsThatFitTheDeviceButNotTheHost) {
  if (q.device().kind != DeviceKind::cpu) GTEST_SKIP() << "only a CPU device uses the host's memory";
  expect_refused("bincount", [&] { bincount(q, ints, {.bins = 1U << 24U}); });
  expect_refused("histogram", [&] { histogram(q, floats, Edges::even(1U << 28U, 0, 1)); });
}

TEST_F(Limits, Columns) {
  for_huge([&](std::uint64_t n) {
    expect_refused("bincount", [&] { bincount(q, ints.slice(0, 0), none, {.bins = 1, .columns = n}); });
    expect_refused("scatter",
                   [&] { scatter(q, ints.slice(0, 0), none, ScatterOp::max, {.bins = 1, .columns = n}); });
  });
  expect_refused("select", [&] { select(q, floats, "x < 0", {.columns = std::vector<Column>(10'000)}); });
  expect_refused("partition",
                 [&] { partition(q, floats, "x < 0", {.columns = std::vector<PartitionColumn>(10'000)}); });
  expect_refused("expand", [&] {
    expand(q, floats, "1", std::vector<RecordColumn>(10'000, {f32, "x"}), {.capacity = 4});
  });
}

TEST_F(Limits, Shapes) {
  for_huge([&](std::uint64_t n) {
    for (const auto shape : {Segments::rows, Segments::columns}) {
      expect_refused("n by n", [&] { reduce_segments(q, floats, shape(n, n)); });
      expect_refused("n by 4", [&] { reduce_segments(q, floats, shape(n, 4)); });
    }
    expect_refused("empty rows", [&] { reduce_segments(q, none, Segments::rows(n, 0)); });
    expect_refused("empty columns", [&] { reduce_segments(q, none, Segments::columns(0, n)); });
    expect_refused("scan of empty columns", [&] { scan_segments(q, none, Segments::columns(0, n)); });
    expect_refused("scan of empty rows", [&] { scan_segments(q, none, Segments::rows(n, 0)); });
    expect_refused("image", [&] { col2im(q, floats, {{.image = n, .window = 1, .stride = 1U << 30U}}); });
    expect_refused("padding", [&] { col2im(q, floats, {{.image = 4, .window = 1, .padding = n}}); });
  });
  const WindowAxis wide = {.image = 1U << 30U, .window = 1, .stride = 1U << 30U};
  expect_refused("pixels", [&] { col2im(q, floats, {wide, wide, wide}); });
}

TEST_F(Limits, ACapacityCostsOnlyWhatCouldBeWritten) {
  const auto calls = [&](std::uint64_t capacity) {
    EXPECT_EQ(select(q, floats, "x < 0", {.capacity = capacity}).needed(), 0U);
    EXPECT_EQ(run_length_encode(q, ints, {.capacity = capacity}).needed(), 4U);
    EXPECT_EQ(reduce_by_key(q, ints, ints, {.capacity = capacity}).needed(), 4U);
  };
  calls(4);
  for_huge([&](std::uint64_t n) {
    expect_refused("expand", [&] { expand(q, floats, "1", {{f32, "x"}}, {.capacity = n}); });
    expect_refused("append", [&] { AppendList(q, {f32}, n); });
    const ResourceCap cap = memory_cap();
    calls(n);
  });
}

TEST_F(Limits, InputsBuiltInALoop) {
  AnyInput chain = floats;
  expect_refused("chain", [&] {
    for (int step = 0; step < 1'000'000; ++step) chain = transform(chain, f32, "x");
  });
  AnyInput tree = floats;
  expect_refused("tree", [&] {
    for (int step = 0; step < 64; ++step) tree = zip({{"a", tree}, {"b", tree}}, f32, "a + b");
  });
}

}  // namespace
}  // namespace cltally::test
