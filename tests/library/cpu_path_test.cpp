// What only the cpu path does: spans that are late, stores past the caches, and short cuts for exact sums.
#include "support/variables.hpp"

namespace cltally::test {
namespace {

class CpuPath : public ::testing::Test {
 protected:
  void SetUp() override {
    if (queue().path() != Path::cpu) GTEST_SKIP() << "needs the cpu path";
  }
};

HostArray negatives_of(const HostArray& values) {
  return values.take(positions_where(values, [](Real x) { return x < 0; }));
}

void expect_selects_with_silent_spans(const char* tuning, std::uint64_t size) {
  const Queue on = tuned_queue(tuning, Path::cpu);
  const HostArray values = sample(f32, size);
  const AnyArray array = upload(values, on);
  const Partitioned sides = partition(on, array, "x < 0");
  EXPECT_TRUE(same(sides.matching.kept(), negatives_of(values)));
  EXPECT_TRUE(same(sides.rest.kept(), values.take(positions_where(values, [](Real x) { return x >= 0; }))));
  const auto both = argmax_and_select(on, array, f32, "x", "x < 0");
  EXPECT_TRUE(is_extreme(End::high, both.highest, values));
  EXPECT_TRUE(same(both.selection.kept(), negatives_of(values)));
}

TEST_F(CpuPath, ASelectFinishesThoughSpansAreNeverPosted) {
  expect_selects_with_silent_spans("tiny,silent_tiles=3,patience=1", many);
}

TEST(Simulated, SilentSpans) {
  if (queue().path() != Path::cpu) GTEST_SKIP() << "needs the cpu path";
  expect_selects_with_silent_spans("tiny,silent_tiles=3,patience=1", 1100);
}

TEST_F(CpuPath, StreamsASelectionToAnyAddress) {
  const Queue on = tuned_queue("min_uncached_bytes=1");
  for (const Scalar type : {i8, i32, f64}) {
    const HostArray values = sample(type, many);
    const HostArray matches = negatives_of(values);
    const AnyArray array = upload_at(1, values, on);
    for (const std::uint64_t offset : {16, 17, 19, 31, 64}) {
      const GuardedOutput out(type, matches.size(), offset, on);
      select(on, array, "x < 0", {.columns = {{.into = out.view()}}});
      EXPECT_TRUE(out.holds_only(matches)) << Type(type).name() << " at " << offset;
    }
  }
}

TEST_F(CpuPath, StreamsAScanToAnyAddress) {
  const Queue on = tuned_queue("min_uncached_bytes=1");
  for (const Scalar type : {i32, f32, f64}) {
    const HostArray terms = sample(type, many);
    const HostArray prefixes = exact_scan(terms, {.type = type});
    const AnyArray array = upload(terms, on);
    for (const std::uint64_t offset : {16, 17}) {
      const GuardedOutput out(type, many, offset, on);
      scan_into(on, array, out.view());
      EXPECT_TRUE(out.holds_only(prefixes)) << Type(type).name() << " at " << offset;
    }
  }
}

TEST_F(CpuPath, AnExactScanOutgrowsItsPairsOfDoubles) {
  for (const Scalar type : {f32, f64}) {
    const int digits = type == f32 ? 24 : 53;
    const Real all_ones = 1 - two_to(-digits);
    // The places between the last bit of the first term and the top of the others.
    for (int places = 80; places <= 104; ++places) {
      for (const Real sign : {1, -1}) {
        HostArray terms = filled(type, 40'000, sign * all_ones);
        terms.set(0, all_ones * two_to(digits - places));
        // On the way back the first term shows again.
        for (std::uint64_t i = 20'000; i < terms.size(); ++i) terms.set(i, -sign * all_ones);
        EXPECT_TRUE(same(scan(queue(), upload(terms)), exact_scan(terms))) << places << " places";
      }
    }
  }
}

TEST_F(CpuPath, AnExactScanOfFloatsRoundsOnlyOnce) {
  for (const Real sign : {1, -1}) {
    for (const Real nudge : {two_to(-60), Real{0}, -two_to(-60)}) {
      // As doubles, both sums lie half way between two floats.
      for (const Real half_step : {two_to(-24), 3 * two_to(-24)}) {
        const HostArray terms = spaced_out(numbers(f32, {sign, sign * half_step, nudge, 0}), 256);
        EXPECT_TRUE(same(scan(queue(), upload(terms)), exact_scan(terms)));
      }
    }
  }
}

TEST_F(CpuPath, ABinsTermsMayLieAnyDistanceApart) {
  for (int places = 60; places < 140; ++places) {
    const Real small = two_to(-70);
    const Real large = 3 * two_to(places - 70);
    const HostArray weights = numbers(f32, {small, large, small, -large, large, -large, small});
    const AnyArray totals =
        bincount(queue(), upload(numbers(i32, {0, 0, 1, 1, 2, 2, 2})), upload(weights), {.bins = 3});
    EXPECT_TRUE(same(totals, numbers(f32, {large, -large, small}))) << places << " places";
  }
}

}  // namespace
}  // namespace cltally::test
