#include <cmath>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// Few enough for local memory, too many for it, and more than there are elements.
const std::vector<std::uint64_t> bin_counts{7, 1000, 70'001, 2'100'001};

AssertionResult bins_exactly(const HostArray& index, const HostArray& weights, std::uint64_t bins,
                             std::optional<Type> type = {}) {
  const HostArray zeros(type.value_or(default_total(weights.type())), bins);
  return same(bincount(queue(), upload(index), upload(weights), {.bins = bins, .type = type}),
              exact_bincount(index, weights, zeros));
}

/// Three equal runs, so that cancelling weights meet in one bin.
HostArray thrice_over(std::uint64_t size, std::uint64_t bins, Skew skew) {
  return sample_indices(i32, size / 3, bins, skew).cycled(size);
}

TEST(Bincount, CountsAtAnySkew) {
  for (const std::uint64_t bins : bin_counts) {
    for (const Skew skew : skews) {
      const HostArray index = sample_indices(i32, 3 * many, bins, skew);
      EXPECT_TRUE(
          same(bincount(queue(), upload(index), {.bins = bins}), exact_counts(index, HostArray(i64, bins))))
          << bins << " bins, " << describe(skew);
    }
  }
}

TEST(Bincount, FloatWeightsAtAnySkewAndSpread) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    for (const Spread spread : spreads) {
      const HostArray weights = sample(type, 60'001, spread);
      for (const std::uint64_t bins : bin_counts) {
        for (const Skew skew : skews) {
          // Wide weights over millions of bins take many passes, so those get one skew.
          if (bins > many && skew != Skew::zipf && spread != Spread::narrow && !full_run()) continue;
          EXPECT_TRUE(bins_exactly(thrice_over(weights.size(), bins, skew), weights, bins))
              << describe(spread) << ", " << bins << " bins, " << describe(skew);
        }
      }
    }
  }
}

TEST(Bincount, OtherWeightAndResultTypes) {
  for (const Conversion pair : conversions({{i32, i64}, {u8, u8}, {i64, f64}, {f16, f16}, {f32, f64}})) {
    for (const Spread spread : {Spread::narrow, Spread::full, Spread::saturated}) {
      for (const std::uint64_t bins : {100U, 70'001U}) {
        EXPECT_TRUE(bins_exactly(sample_indices(i32, 20'011, bins, Skew::zipf),
                                 sample(pair.terms, 20'011, spread), bins, pair.total))
            << describe(pair) << ", " << describe(spread) << ", " << bins << " bins";
      }
    }
  }
}

TEST(Bincount, CountsInAChosenType) {
  const HostArray index = sample_indices(i32, many, 50, Skew::zipf);
  for (const Scalar type : some_of(number_types, {u8})) {
    EXPECT_TRUE(same(bincount(queue(), upload(index), {.bins = 50, .type = type}),
                     exact_counts(index, HostArray(type, 50))));
  }
}

TEST(Bincount, RoundingOverflowAndSpecialValuesStayInTheirBins) {
  for (const Scalar type : float_types) {
    // Bin b gets hard sum b, its terms far apart, among ordinary weights for the bins above.
    const std::vector<HostArray> sums = hard_sums(type);
    HostArray index = sample_indices(i32, many, 20, Skew::uniform, static_cast<int>(sums.size()));
    HostArray weights = sample(type, many);
    for (std::uint64_t bin = 0; bin < sums.size(); ++bin) {
      for (std::uint64_t term = 0; term < sums[bin].size(); ++term) {
        index.set_bits(25'000 * term + 37 * bin, bin);
        weights.set_bits(25'000 * term + 37 * bin, sums[bin].bits(term));
      }
      EXPECT_TRUE(bins_exactly(filled(i32, sums[bin].size(), 1), sums[bin], 3)) << "hard sum " << bin;
    }
    for (const std::uint64_t bins : {64U, 70'001U}) EXPECT_TRUE(bins_exactly(index, weights, bins));
  }
}

TEST(Bincount, AHugeWeightCostsOtherBinsNoAccuracy) {
  const HostArray index = sample_indices(i32, many, 16);
  for (const Scalar type : {f32, f64}) {
    for (const std::uint64_t position : {std::uint64_t{0}, many / 2, many - 1}) {
      HostArray weights = sample(type, many);
      weights.set(position, largest(type));
      EXPECT_TRUE(bins_exactly(index, weights, 16));
    }
  }
}

TEST(Bincount, KeepsEveryBitOfAWeightAtAnyDistanceFromTheRest) {
  constexpr std::uint64_t position = 100;
  HostArray index = filled(i32, 2048, 0);
  index.set(position, 1);
  for (const Scalar type : {f32, f64}) {
    const Real saturated = sample(type, 1, Spread::saturated).at(0);
    const int top = std::ilogb(largest(type));
    for (const int scale : {-top, 40 - top, 110 - top, 0, top - 80, top - 2}) {
      const Real usual = std::ldexp(saturated, scale - std::ilogb(saturated));
      HostArray weights = filled(type, index.size(), usual);
      for (int gap = -36; gap <= 12; ++gap) {
        weights.set(position, std::ldexp(gap % 2 == 0 ? usual : -usual, gap));
        EXPECT_TRUE(bins_exactly(index, weights, 2)) << scale << ", " << gap;
      }
    }
  }
}

TEST(Bincount, LongRunsOfOneSignCarry) {
  const AnyArray index = upload(filled(i32, 1 << 23, 1));
  for (const Scalar type : {f32, f64, i32}) {
    const HostArray weight = sample(type, 1, Spread::saturated);
    EXPECT_TRUE(same(bincount(queue(), index, upload(weight.cycled(index.size())), {.bins = 3}),
                     numbers(default_total(type), {0, weight.at(0) * two_to(23), 0})));
  }
}

TEST(Bincount, OverwritesItsOutput) {
  for (const std::uint64_t bins : bin_counts) {
    const HostArray index = sample_indices(i32, 500, bins, Skew::zipf);
    const HostArray weights = sample(f32, 500);
    const GuardedOutput counts(i64, bins);
    const GuardedOutput totals(f32, bins);
    bincount_into(queue(), upload(index), counts.view());
    bincount_into(queue(), upload(index), upload(weights), totals.view());
    EXPECT_TRUE(counts.holds_only(exact_counts(index, HostArray(i64, bins))));
    EXPECT_TRUE(totals.holds_only(exact_bincount(index, weights, HostArray(f32, bins))));
  }
}

TEST(Bincount, AddsToItsOutputOnRequest) {
  for (const std::uint64_t bins : {100U, 70'001U}) {
    const HostArray index = sample_indices(i32, many, bins, Skew::zipf);
    const HostArray counts = sample(i64, bins, Spread::full);
    EXPECT_TRUE(same(bincount_into(queue(), upload(index), upload(counts), {.add = true}),
                     exact_counts(index, counts)));
    for (const Spread spread : {Spread::narrow, Spread::wide, Spread::full}) {
      const HostArray weights = sample(f32, many, spread);
      const HostArray totals = sample(f32, bins, Spread::wide, 5);
      EXPECT_TRUE(same(bincount_into(queue(), upload(index), upload(weights), upload(totals), {.add = true}),
                       exact_bincount(index, weights, totals)))
          << describe(spread) << ", " << bins << " bins";
    }
  }
}

TEST(Bincount, AddsWithOneRounding) {
  const Real big = largest(f32);
  const AnyArray index = upload(numbers(i32, {0, 0, 1, 1, 2, 3}));
  const AnyArray weights = upload(numbers(f32, {two_to(-24), two_to(-80), big, big, -infinity, 1}));
  const AnyArray out = upload(numbers(f32, {1, -big, infinity, not_a_number, 5}));
  EXPECT_TRUE(same(bincount_into(queue(), index, weights, out, {.add = true}),
                   numbers(f32, {1 + two_to(-23), big, not_a_number, not_a_number, 5})));
}

TEST(Bincount, FindsHowManyBinsItNeeds) {
  const auto index = to_device(queue(), std::vector{1, 4, 1});
  EXPECT_EQ(bincount(queue(), index).to_vector(), (std::vector<std::int64_t>{0, 2, 0, 0, 1}));
  EXPECT_EQ(bincount(queue(), index, {.base = 1}).to_vector(), (std::vector<std::int64_t>{2, 0, 0, 1}));
  EXPECT_TRUE(bincount(queue(), index.slice(0, 0)).empty());
}

TEST(Bincount, OfNothingZeroesTheBins) {
  const AnyArray no_index(queue(), i32, 0);
  const AnyArray no_weights(queue(), f32, 0);
  const GuardedOutput out(f32, 5);
  bincount_into(queue(), no_index, no_weights, out.view());
  EXPECT_TRUE(out.holds_only(HostArray(f32, 5)));
  EXPECT_TRUE(same(bincount(queue(), no_index, {.bins = 5}), HostArray(i64, 5)));
  const HostArray before = sample(f32, 5);
  EXPECT_TRUE(same(bincount_into(queue(), no_index, no_weights, upload(before), {.add = true}), before));
}

}  // namespace
}  // namespace cltally::test
