// Sizes either side of every tile and strategy switch, under the usual tuning and under the tiny one.
#include <algorithm>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

class Sizes : public ::testing::TestWithParam<bool> {
 protected:
  static bool is_tiny() { return GetParam(); }
  static const Queue& tuned() { return is_tiny() ? tiny_queue() : queue(); }

  static std::vector<std::uint64_t> sizes() {
    if (is_tiny()) return edge_sizes(1 << 14);
    return edge_sizes(full_run() ? 1 << 23 : 1 << 20);
  }

  /// Each size takes a prefix of these, so that the oracle runs once.
  static HostArray longest(Scalar type, Spread spread) { return sample(type, sizes().back(), spread); }
};

TEST_P(Sizes, SumAndScan) {
  for (const Scalar type : {i32, f32, f64}) {
    for (const Spread spread : {Spread::narrow, Spread::wide}) {
      if (type == i32 && spread == Spread::narrow) continue;
      const HostArray terms = longest(type, spread);
      const HostArray prefixes = exact_scan(terms, {.type = type});
      const AnyArray values = upload(terms, tuned());
      for (const std::uint64_t size : sizes()) {
        SCOPED_TRACE(std::to_string(size) + " elements, " + describe(spread));
        ASSERT_TRUE(same(sum(tuned(), values.slice(0, size), {.type = type}), prefixes.slice(size - 1, 1)));
        const GuardedOutput out(type, size, 0, tuned());
        scan_into(tuned(), values.slice(0, size), out.view());
        ASSERT_TRUE(out.holds_only(prefixes.slice(0, size)));
      }
    }
  }
}

TEST_P(Sizes, FastSumAndScan) {
  // These sums are whole numbers below 2^24, so no order of additions rounds.
  const HostArray terms = numbers(f32, {1, 2, 0, 1, 1, 0, 2}).cycled(sizes().back());
  const HostArray prefixes = exact_scan(terms);
  const AnyArray values = upload(terms, tuned());
  for (const std::uint64_t size : sizes()) {
    const AnyArray part = values.slice(0, size);
    ASSERT_TRUE(same(sum(tuned(), part, {.precision = Precision::fast}), prefixes.slice(size - 1, 1)))
        << size;
    ASSERT_TRUE(same(scan(tuned(), part, {.precision = Precision::fast}), prefixes.slice(0, size))) << size;
  }
}

TEST_P(Sizes, Extremes) {
  // Rising values put one answer first and the other last, with better ones just outside the view.
  const AnyArray rising = upload(counting(f32, sizes().back() + 2), tuned());
  for (const std::uint64_t size : sizes()) {
    ASSERT_EQ(argmax(tuned(), rising.slice(0, size)).get().value().position, size - 1);
    ASSERT_EQ(min(tuned(), rising.slice(1, size)).get().value().as<float>(), 1) << size;
  }
}

TEST_P(Sizes, SelectAloneAndWithArgmax) {
  const HostArray values = longest(f32, Spread::narrow);
  const auto positions = positions_where(values, [](Real x) { return x < 0; });
  const HostArray matches = values.take(positions);
  const AnyArray array = upload(values, tuned());
  for (const std::uint64_t size : sizes()) {
    SCOPED_TRACE(std::to_string(size) + " elements");
    const auto count = std::ranges::lower_bound(positions, size) - positions.begin();
    const HostArray expected = matches.slice(0, static_cast<std::uint64_t>(count));
    const GuardedOutput out(f32, size, 0, tuned());
    const Selection alone =
        select(tuned(), array.slice(0, size), "x < 0", {.columns = {{.into = out.view()}}});
    ASSERT_EQ(alone.needed(), expected.size());
    ASSERT_TRUE(out.holds_only(expected));

    const auto both = argmax_and_select(tuned(), array.slice(0, size), f32, "x", "x < 0");
    ASSERT_TRUE(same(both.selection.kept(), expected));
    ASSERT_TRUE(is_extreme(End::high, both.highest, values.slice(0, size)));
  }
}

TEST_P(Sizes, BincountByElements) {
  for (const std::uint64_t bins : {13U, 70'001U}) {
    const HostArray index = sample_indices(i32, sizes().back(), bins, Skew::zipf);
    // Sums of these weights are exact in a double, so each size's totals follow from the last size's.
    const HostArray weights = longest(f32, Spread::narrow);
    const AnyArray index_array = upload(index, tuned());
    const AnyArray weight_array = upload(weights, tuned());
    HostArray counts(i64, bins);
    HostArray totals(f64, bins);
    HostArray rounded(f32, bins);
    std::uint64_t done = 0;
    for (const std::uint64_t size : sizes()) {
      SCOPED_TRACE(std::to_string(size) + " elements, " + std::to_string(bins) + " bins");
      for (; done < size; ++done) {
        const std::uint64_t bin = index.bits(done);
        counts.set_bits(bin, counts.bits(bin) + 1);
        totals.set(bin, totals.at(bin) + weights.at(done));
        rounded.set(bin, totals.at(bin));
      }
      const AnyArray part = index_array.slice(0, size);
      ASSERT_TRUE(same(bincount(tuned(), part, {.bins = bins}), counts));
      ASSERT_TRUE(same(bincount(tuned(), part, weight_array.slice(0, size), {.bins = bins}), rounded));
    }
  }
}

TEST_P(Sizes, BincountByBins) {
  const std::uint64_t size = is_tiny() ? 2003 : 20'011;
  const std::vector<HostArray> weight_lists{sample(f32, size), sample(f32, size, Spread::outliers),
                                            sample(f64, size, Spread::wide)};
  for (const std::uint64_t bins : edge_sizes(is_tiny() ? 1 << 12 : sizes().back() / 4)) {
    SCOPED_TRACE(std::to_string(bins) + " bins");
    HostArray index = sample_indices(i32, size, bins);
    index.set_bits(0, bins - 1);
    index.set_bits(size - 1, 0);
    const AnyArray index_array = upload(index, tuned());
    ASSERT_TRUE(
        same(bincount(tuned(), index_array, {.bins = bins}), exact_counts(index, HostArray(i64, bins))));
    for (const HostArray& weights : weight_lists) {
      const GuardedOutput out(weights.type(), bins, 0, tuned());
      bincount_into(tuned(), index_array, upload(weights, tuned()), out.view());
      ASSERT_TRUE(out.holds_only(exact_bincount(index, weights, HostArray(weights.type(), bins))));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Tuning, Sizes, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "tiny" : "usual"; });

}  // namespace
}  // namespace cltally::test
