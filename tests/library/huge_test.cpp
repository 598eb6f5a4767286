// More than 2^32 elements, made on the device and checked against closed forms. Only a large GPU runs these.
#include <cstring>

#include "cltally/from_host.hpp"
#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t edge = std::uint64_t{1} << 32U;
constexpr std::uint64_t beyond = 1'048'579;
constexpr std::uint64_t n = edge + beyond;
/// A float with every bit of its significand set, so that every carry happens.
constexpr Real saturated = 0x1.fffffep0L;

/// An expression that may use `edge`.
Expression with_edge(const char* text) { return {text, {{"edge", Value(edge)}}}; }

AnyInput saturated_floats() { return generate(n, f32, "0x1.fffffep0f"); }

/// How many elements fail a condition.
std::uint64_t failures(const AnyArray& values, const std::string& condition) {
  const std::string fails = "!(" + condition + ")";
  return sum(queue(), transform(values, u8, with_edge(fails.c_str()))).get().as<std::uint64_t>();
}

class Huge : public ::testing::Test {
 protected:
  void SetUp() override {
    const auto limit = info<cl_ulong>(clGetDeviceInfo, queue().device().id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (queue().device().kind != DeviceKind::gpu || limit < 4 * n)
      GTEST_SKIP() << "needs a GPU that allows buffers of over 16 GiB";
  }

  void TearDown() override { queue().trim(); }
};

TEST_F(Huge, Sum) {
  EXPECT_EQ(sum(queue(), generate(n, u64, "i")).get().as<std::uint64_t>(), n * (n / 2));
  EXPECT_TRUE(same(sum(queue(), saturated_floats(), {.type = f64}), numbers(f64, {saturated * n})));
  EXPECT_TRUE(same(sum(queue(), generate(n, f64, with_edge("i < edge ? -1.5 : 4096.25"))),
                   numbers(f64, {-1.5L * edge + 4096.25L * beyond})));
}

TEST_F(Huge, Argmax) {
  const AnyInput values = generate(n, f32, with_edge("i == 7 ? 2 : i >= edge + 77 && i % 2 == 1 ? 3 : 1"));
  EXPECT_EQ(argmax(queue(), values).get().value_or(Extremum<Value>{0, {}, 0}).position, edge + 77);
}

TEST_F(Huge, IntegerScan) {
  const AnyArray prefixes = scan(queue(), generate(n, u8, with_edge("i < edge ? 1 : 3")), {.type = u32});
  EXPECT_EQ(failures(prefixes, "x == (uint)(i < edge ? i + 1 : edge + 3 * (i + 1 - edge))"), 0U);
  EXPECT_TRUE(same(prefixes.slice(n - 1, 1), numbers(u32, {edge + 3 * beyond})));
}

TEST_F(Huge, ExactScan) {
  const AnyArray prefixes = scan(queue(), saturated_floats());
  EXPECT_EQ(failures(prefixes, "x == convert_float_rte((i + 1) * 0xffffff) * 0x1p-23f"), 0U);
  EXPECT_TRUE(same(prefixes.slice(n - 1, 1), numbers(f32, {saturated * n})));
  EXPECT_TRUE(same(HostArray(max(queue(), prefixes).get().value_or(0)), numbers(f32, {saturated * n})));
}

TEST_F(Huge, Select) {
  constexpr std::uint64_t halfway = edge / 2;
  const AnyInput values = generate(n, u8, "i % 251");
  const Selection most = select(queue(), values, "i != 5");
  ASSERT_EQ(most.needed(), n - 1);
  EXPECT_EQ(failures(most.kept(), "x == (i < 5 ? i : i + 1) % 251"), 0U);
  EXPECT_TRUE(same(most.kept().slice(n - 2, 1), numbers(u8, {(n - 1) % 251})));
  EXPECT_TRUE(
      same(select_positions(queue(), values, with_edge("(i & (edge / 2 - 1)) == 9"), {.capacity = 8}).kept(),
           numbers(u64, {9, halfway + 9, edge + 9})));
}

TEST_F(Huge, BincountIntoFewBins) {
  const AnyInput index = generate(n, i32, with_edge("i <= edge ? 0 : 2"));
  EXPECT_TRUE(same(bincount(queue(), index), numbers(i64, {edge + 1, 0, beyond - 1})));
  const HostArray totals = numbers(f64, {saturated * (edge + 1), 0, saturated * (beyond - 1)});
  EXPECT_TRUE(same(bincount(queue(), index, saturated_floats(), {.bins = 3, .type = f64}), totals));
  BincountAccumulator bins(queue(), 3, {.weights = f32, .type = f64});
  bins.add(index, saturated_floats());
  EXPECT_TRUE(same(bins.result(), totals));
  try {
    bincount(queue(), index, {.bins = 2}).wait();
    ADD_FAILURE() << "a bad index went unnoticed";
  } catch (const IndexError& error) {
    EXPECT_EQ(error.position(), edge + 1);
  }
}

TEST_F(Huge, BincountIntoManyBins) {
  constexpr std::uint64_t bins = 1U << 20U;
  const AnyInput index = generate(n, i32, "i & 0xfffff");
  HostArray counts(i64, bins);
  HostArray totals(f32, bins);
  for (std::uint64_t bin = 0; bin < bins; ++bin) {
    const std::uint64_t count = n / bins + (bin < n % bins ? 1 : 0);
    counts.set(bin, count);
    totals.set(bin, saturated * count);
  }
  EXPECT_TRUE(same(bincount(queue(), index, {.bins = bins}), counts));
  EXPECT_TRUE(same(bincount(queue(), index, saturated_floats(), {.bins = bins}), totals));
}

TEST_F(Huge, FromHost) {
  constexpr std::uint64_t peak = edge + 77;
  const auto read = [](std::uint64_t first, std::uint64_t count, void* destination) {
    std::memset(destination, 1, count);
    if (peak - first < count) static_cast<std::uint8_t*>(destination)[peak - first] = 2;
  };
  const HostInput values(u8, read, n);
  EXPECT_EQ(sum(queue(), values).as<std::uint64_t>(), n + 1);
  EXPECT_EQ(argmax(queue(), values).value_or(Extremum<Value>{0, {}, 0}).position, peak);
  EXPECT_TRUE(same(bincount(queue(), values), numbers(i64, {0, n - 1, 1})));
}

}  // namespace
}  // namespace cltally::test
