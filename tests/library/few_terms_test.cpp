// Bins that have few terms each, whose sums are kept in doubles.
#include <algorithm>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

/// More than a GPU's group holds. With the second, only the bins that have terms are visited.
constexpr std::array bin_counts = {std::uint64_t{9001}, std::uint64_t{200'003}};

void expect_exact_sums(const Queue& on, const HostArray& index, const HostArray& weights,
                       const HostArray& table, OutOfRange rule = OutOfRange::error) {
  const AnyArray ids = upload(index, on);
  const AnyArray terms = upload(weights, on);
  for (const bool add : {false, true}) {
    EXPECT_TRUE(same(bincount_into(on, ids, terms, upload(table, on), {.out_of_range = rule, .add = add}),
                     exact_bincount(index, weights, add ? table : HostArray(table.type(), table.size()))));
  }
}

void expect_exact(const HostArray& index, const HostArray& weights, const HostArray& table) {
  const std::uint64_t bins = table.size();
  expect_exact_sums(queue(), index, weights, table);
  EXPECT_TRUE(same(
      scatter(queue(), upload(index), upload(weights), ScatterOp::mean, {.bins = bins, .type = table.type()}),
      exact_scatter(index, weights, ScatterOp::mean, {.bins = bins, .type = table.type()})));
}

TEST(FewTerms, HardSumsAreExactTogetherAndApart) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    const std::vector<HostArray> lists = hard_sums(type);
    for (const std::uint64_t apart : {1U, 601U}) {
      HostArray index = sample_indices(i32, 9000, 8000);
      HostArray weights(type, index.size());
      for (std::uint64_t list = 0; list < lists.size(); ++list) {
        for (std::uint64_t k = 0; k < lists[list].size(); ++k) {
          const std::uint64_t position = (list * (apart == 1 ? 64 : 1) + k * apart) % index.size();
          index.set_bits(position, 8000 + list);
          weights.set_bits(position, lists[list].bits(k));
        }
      }
      for (const std::uint64_t bins : bin_counts) {
        SCOPED_TRACE(::testing::Message()
                     << Type(type).name() << ", " << apart << " apart, " << bins << " bins");
        expect_exact(index, weights, sample(type, bins, Spread::sparse, 5));
      }
    }
  }
}

TEST(FewTerms, EverySpreadIsExactAtAnySkew) {
  for (const Conversion pair : conversions({{f32, f32}, {f64, f64}})) {
    if (!Type(pair.total).is_float()) continue;
    std::size_t turn = 0;
    for (const Spread spread : spreads) {
      for (const std::uint64_t bins : bin_counts) {
        const Skew skew = skews.at(turn++ % 3 == 0 ? 1 : turn % skews.size());
        SCOPED_TRACE(::testing::Message() << describe(pair) << ", " << describe(spread) << ", "
                                          << describe(skew) << ", " << bins << " bins");
        expect_exact(sample_indices(i32, 9001, bins, skew), sample(pair.terms, 9001, spread),
                     sample(pair.total, bins, spread, 5));
      }
    }
  }
}

TEST(FewTerms, WhatTwoDoublesRoundAwayDecidesATie) {
  // The pair ends at a tie or just above it, and the fourth term, which it cannot hold, is what counts.
  std::vector<std::array<double, 6>> lists;
  for (const double sign : {1, -1}) {
    for (const double odd : {0.0, 0x1p-23}) {
      for (const double last : {0.0, 0x1p-140, 0x1p-115, 0x1p-100})
        lists.push_back({1 + odd, 0x1p-24, 0x1p-60, sign * 0x1p-115, -0x1p-60, last});
    }
  }
  HostArray index(i32, 6 * lists.size());
  for (const Scalar type : {f32, f64}) {
    HostArray weights(type, index.size());
    for (std::uint64_t i = 0; i < index.size(); ++i) {
      index.set_bits(i, i / 6);
      weights.set(i, lists[i / 6].at(i % 6));
    }
    for (const std::uint64_t bins : {std::uint64_t{lists.size()}, bin_counts[0]})
      expect_exact_sums(queue(), index, weights, HostArray(f32, bins));
  }
}

TEST(FewTerms, BinsThatCollideInAHashTableStayApart) {
  const HostArray table = sample(f32, 1U << 20U, Spread::narrow, 5);
  // A CPU hashes so. With the smaller limit its chains are too long to follow.
  for (const std::uint32_t limit : {1U << 23U, 1U << 29U}) {
    std::vector<std::uint32_t> crowd;
    for (std::uint32_t bin = 0; bin < table.size(); ++bin) {
      if (bin * 0x9e3779b1U < limit) crowd.push_back(bin);
    }
    for (const std::uint64_t size : {2U, 65U, 4096U, 4097U}) {
      HostArray index = sample_indices(i32, size, std::min(size, crowd.size()));
      for (std::uint64_t i = 0; i < size; ++i) index.set_bits(i, crowd[index.bits(i)]);
      expect_exact_sums(queue(), index, sample(f32, size, Spread::narrow), table);
    }
  }
}

/// Runs of 1 to `longest` terms, with gaps between them.
HostArray sorted_runs(std::uint64_t size, std::uint64_t longest) {
  HostArray index(i32, size);
  for (std::uint64_t i = 0, run = 0; i < size; ++run) {
    const std::uint64_t bin = i;
    for (const std::uint64_t end = i + (run % 7 == 0 ? run / 7 % longest : 0) + 1; i < std::min(end, size);
         ++i)
      index.set_bits(i, bin);
  }
  return index;
}

TEST(FewTerms, SortedHardSumsAreExact) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    HostArray index = counting(i32, 5003);
    HostArray weights = sample(type, index.size(), Spread::full);
    std::uint64_t position = 0;
    for (const HostArray& list : hard_sums(type)) {
      for (std::uint64_t k = 0; k < list.size(); ++k) {
        index.set_bits(position + k, position);
        weights.set_bits(position + k, list.bits(k));
      }
      position += list.size() + 1;
    }
    HostArray table = sample(type, 9001, Spread::sparse, 5);
    table.set(4000, not_a_number);
    expect_exact_sums(tiny_queue(), index, weights, table);
  }
}

TEST(FewTerms, ASortedIndexMayHaveLongRunsOrAFlaw) {
  const Queue& on = tests_usual_tuning() ? queue() : tiny_queue();
  const std::uint64_t size = tests_usual_tuning() ? 1'400'003 : 20'011;
  const HostArray weights = sample(f32, size, Spread::near_ties);
  for (const std::uint64_t bins : {size + 2, 5 * size, 20 * size}) {
    const HostArray table = sample(f32, bins, Spread::narrow, 5);
    for (const std::uint64_t longest : {64U, 65U, 200U})
      expect_exact_sums(on, sorted_runs(size, longest), weights, table);
    for (const std::uint64_t position : {std::uint64_t{0}, size / 2, size - 1}) {
      HostArray index = sorted_runs(size, 9);
      index.set(position, index.at(size / 3));
      expect_exact_sums(on, index, weights, table);
    }
    // The last index is in order, but beyond the bins.
    HostArray index = sorted_runs(size, 9);
    index.set_bits(size - 1, bins);
    expect_exact_sums(on, index, weights, table, OutOfRange::drop);
    const AnyArray out = upload(table, on);
    EXPECT_TRUE(reports_bad_index(index, size - 1, [&] {
      bincount_into(on, upload(index, on), upload(weights, on), out, {.add = true}).wait();
    }));
    EXPECT_TRUE(same(out, table));
  }
}

TEST(FewTerms, SortedIntegersFitOrAreAnError) {
  const Queue& on = tiny_queue();
  const HostArray index = sorted_runs(5003, 9);
  HostArray weights = sample(i64, index.size());
  expect_exact_sums(on, index, weights, sample(i64, 9001));
  EXPECT_TRUE(
      same(bincount(on, upload(index, on), {.bins = 9001}), exact_counts(index, HostArray(i64, 9001))));
  ASSERT_EQ(index.bits(7), index.bits(8));
  weights.set(7, largest(i64));
  weights.set(8, largest(i64));
  EXPECT_THROW(bincount(on, upload(index, on), upload(weights, on), {.bins = 9001}).wait(), OverflowError);
}

}  // namespace
}  // namespace cltally::test
