// An integer bin fits its default type or is an error, whatever its terms do on the way.
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr std::int64_t most = INT64_MAX;

struct Terms {
  HostArray index;
  HostArray weights;
};

/// The last term's bin comes to exactly `total`. Signed terms have any size, and the second half cancels the
/// first. Unsigned ones are small, but for the last.
Terms terms_that_reach(Real total, Scalar type, const HostArray& index) {
  const std::uint64_t n = index.size();
  Terms terms = {index.cycled(2 * n + 1), sample(type, n, type == i64 ? Spread::full : Spread::narrow)};
  terms.weights = terms.weights.cycled(2 * n + 1);
  for (std::uint64_t i = 0; i < n; ++i) {
    if (type == u64 && index.at(i) == index.at(0)) total -= 2 * terms.weights.at(i);
    if (type == u64) continue;
    // Shifts give every size, since large terms take another route.
    const std::int64_t term = static_cast<std::int64_t>(terms.weights.bits(i) | 1U) >> i % 3 * (i % 7);
    terms.weights.set(i, term);
    terms.weights.set(n + i, -term);
  }
  terms.weights.set(2 * n, total);
  return terms;
}

TEST(BinOverflow, OnlyTheResultCountsInEveryStrategy) {
  for_each_workload(2, [](const Workload& work) {
    const std::uint64_t bins = 2 * work.bins;
    for (const auto& [type, step] : {std::pair{i64, 1}, {i64, -1}, {u64, 1}}) {
      Terms terms = terms_that_reach(step > 0 ? largest(type) : lowest(type), type, work.index);
      const AnyArray index = work.upload(terms.index);
      const auto totals = [&](std::optional<Type> named) {
        return bincount(work.queue, index, work.upload(terms.weights), {.bins = bins, .type = named});
      };
      EXPECT_TRUE(same(totals({}), exact_bincount(terms.index, terms.weights, HostArray(type, bins))));
      terms.weights.set(0, terms.weights.at(0) + step);
      EXPECT_THROW(totals({}).wait(), OverflowError);
      EXPECT_TRUE(same(totals(type), exact_bincount(terms.index, terms.weights, HostArray(type, bins))));
    }
  });
}

TEST(BinOverflow, WhatATableHoldsCounts) {
  for_each_workload(1, [](const Workload& work) {
    HostArray table = exact_counts(work.index, HostArray(i64, work.bins));
    for (std::uint64_t bin = 0; bin < work.bins; ++bin) table.set(bin, most - table.at(bin));
    const AnyArray out = work.upload(table);
    const auto add = [&] { return bincount_into(work.queue, work.upload(work.index), out, {.add = true}); };
    EXPECT_TRUE(same(add(), filled(i64, work.bins, most)));
    EXPECT_THROW(add().wait(), OverflowError);
  });
}

TEST(BinOverflow, TypedCallsNameNoTypeOfTheirOwn) {
  const Queue& q = tiny_queue();
  const auto index = to_device(q, std::vector{0, 0});
  const auto weights = to_device(q, std::vector{most, std::int64_t{1}});
  EXPECT_THROW(bincount(q, index, weights).wait(), OverflowError);
  EXPECT_EQ(bincount<std::int64_t>(q, index, weights).to_vector(), std::vector{INT64_MIN});
}

TEST(BinOverflow, RowsPlansHistogramsAndWindowsAreChecked) {
  const Queue& q = tiny_queue();
  const AnyArray index = upload(HostArray(i32, 3), q);
  const std::vector<WindowAxis> axes = {{.image = 1, .window = 3, .padding = 2}};
  for (const Real last : {-most, 1 - most}) {
    const AnyArray weights = upload(numbers(i64, {most, most, last}), q);
    HostArray rows(i64, 3 * 64);
    HostArray windows(i64, 9);
    for (std::uint64_t k = 0; k < 3; ++k) {
      rows.set(64 * k + 5, k < 2 ? most : last);
      windows.set(2 * k + 2, k < 2 ? most : last);
    }
    const std::vector<std::function<AnyArray()>> calls = {
        [&] { return bincount(q, index, upload(rows, q), {.columns = 64}).slice(5, 1); },
        [&] { return Plan(q, index)(weights); },
        [&] {
          return histogram(q, index, Edges({0, 1}), {.weights = weights});
        },
        [&] { return col2im(q, upload(windows, q), axes); }};
    for (const auto& call : calls) {
      if (last == -most) {
        EXPECT_TRUE(same(call(), filled(i64, 1, most)));
      } else {
        EXPECT_THROW(call().wait(), OverflowError);
      }
    }
  }
}

TEST(BinOverflow, AnAccumulatorMayOverflowBetweenChunks) {
  const Queue& q = tiny_queue();
  const AnyArray index = upload(numbers(i32, {1, 1, 1}), q);
  BincountAccumulator totals(q, 2, {.weights = i64});
  totals.add(index, upload(filled(i64, 3, most), q));
  EXPECT_THROW(totals.result().wait(), OverflowError);
  totals.add(index, upload(numbers(i64, {-most, -most, -7}), q));
  EXPECT_TRUE(same(totals.result(), numbers(i64, {0, most - 7})));

  // Each merger doubles a total of narrow terms.
  BincountAccumulator narrow(q, 2, {.weights = i32});
  narrow.add(index, upload(numbers(i32, {lowest(i32), 1, -1}), q));
  for (int doubling = 0; doubling < 32; ++doubling) narrow.merge(narrow);
  EXPECT_TRUE(same(narrow.result(), numbers(i64, {0, lowest(i64)})));
  narrow.add(index, upload(numbers(i32, {-1, 0, 0}), q));
  EXPECT_THROW(narrow.result().wait(), OverflowError);
}

}  // namespace
}  // namespace cltally::test
