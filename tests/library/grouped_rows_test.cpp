// Wide rows, which are reduced where they lie, and tables with far more bins than terms.
#include <cstdlib>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t width = 36;

/// Each list fills one column of its own bin, `apart` rows from term to term. Returns the index and the rows.
std::pair<HostArray, HostArray> bins_of_lists(const std::vector<HostArray>& lists, std::uint64_t apart) {
  std::uint64_t rows = 0;
  for (const HostArray& terms : lists) rows += terms.size() * apart;
  HostArray index(i32, rows);
  HostArray weights(lists[0].type(), rows * width);
  std::uint64_t row = 0;
  for (std::uint64_t bin = 0; bin < lists.size(); ++bin) {
    for (std::uint64_t k = 0; k < lists[bin].size() * apart; ++k, ++row) {
      index.set_bits(row, bin);
      if (k % apart == 0) weights.set_bits(row * width + bin % width, lists[bin].bits(k / apart));
    }
  }
  return {index, weights};
}

TEST(GroupedRows, HardSumsAndMeansInShortBinsAndAcrossPieces) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 300;
  for (const Scalar type : float_types) {
    for (const std::uint64_t apart : {1U, 3U, 19U}) {
      SCOPED_TRACE(Type(type).name() + ", " + std::to_string(apart) + " rows apart");
      const auto [index, weights] = bins_of_lists(hard_sums(type), apart);
      const AnyArray ids = upload(index, q);
      const AnyArray rows = upload(weights, q);
      EXPECT_TRUE(same(bincount(q, ids, rows, {.bins = bins, .columns = width}),
                       exact_rows(index, weights, width, HostArray(type, bins * width))));
      EXPECT_TRUE(same(scatter(q, ids, rows, ScatterOp::mean, {.bins = bins, .columns = width}),
                       exact_scatter(index, weights, ScatterOp::mean, {.bins = bins, .columns = width})));
    }
  }
}

TEST(GroupedRows, EverySpreadIsSummedAveragedAndAddedToATable) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 200;
  const HostArray index = sample_indices(i32, 700, bins, Skew::zipf);
  const AnyArray ids = upload(index, q);
  for (const Conversion pair : conversions({{f16, f16}, {f32, f32}, {f64, f64}, {f32, f64}, {i32, f64}})) {
    for (const Spread spread : spreads) {
      SCOPED_TRACE(describe(pair) + ", " + describe(spread));
      const HostArray weights = sample(pair.terms, index.size() * width, spread);
      const HostArray table = sample(pair.total, bins * width, spread, 5);
      const AnyArray rows = upload(weights, q);
      EXPECT_TRUE(same(
          bincount_into(q, ids, rows, upload(table, q), {.columns = width, .add = true, .type = pair.total}),
          exact_rows(index, weights, width, table)));
      if (!Type(pair.total).is_float()) continue;
      EXPECT_TRUE(
          same(scatter(q, ids, rows, ScatterOp::mean, {.bins = bins, .columns = width, .type = pair.total}),
               exact_scatter(index, weights, ScatterOp::mean,
                             {.bins = bins, .columns = width, .type = pair.total})));
    }
  }
}

TEST(GroupedRows, ExtremesAndTheirFirstPositions) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 200;
  constexpr std::uint64_t columns = 35;
  const HostArray index = sample_indices(i32, 700, bins, Skew::zipf);
  const std::vector<std::pair<Scalar, ScatterOp>> cases = {
      {f16, ScatterOp::min}, {f32, ScatterOp::argmax}, {f64, ScatterOp::max}, {i64, ScatterOp::argmin}};
  for (const auto& [type, op] : cases) {
    // A short cycle makes ties.
    HostArray values = sample(type, 11, Spread::full).cycled(index.size() * columns);
    if (type != i64) values.set(1000, not_a_number);
    EXPECT_TRUE(same(scatter(q, upload(index, q), upload(values, q), op, {.bins = bins, .columns = columns}),
                     exact_scatter(index, values, op, {.bins = bins, .columns = columns})))
        << describe(op);
  }
}

TEST(GroupedRows, MayHaveMoreThanAMillionColumns) {
  constexpr std::uint64_t columns = (1U << 20U) + 4;
  const AnyArray totals = bincount(queue(), upload(numbers(i32, {1, 1})), upload(counting(f32, 2 * columns)),
                                   {.bins = 2, .columns = columns});
  EXPECT_TRUE(same(totals.slice(columns - 1, 2), numbers(f32, {0, columns})));
  EXPECT_TRUE(same(totals.slice(2 * columns - 1, 1), numbers(f32, {3 * columns - 2})));
}

TEST(LargeTables, OnlyBinsWithTermsChangeAndNoneAfterABadIndex) {
  const Queue& q = tiny_queue();
  for (const std::uint64_t columns : {std::uint64_t{1}, std::uint64_t{3}, width}) {
    for (const Skew skew : {Skew::uniform, Skew::zipf}) {
      const std::uint64_t bins = 200'000 / columns;
      HostArray index = sample_indices(i32, 400, bins, skew, 1);
      const HostArray weights = sample(f32, index.size() * columns, Spread::outliers);
      HostArray before = sample(f32, bins * columns, Spread::narrow, 5);
      for (std::uint64_t cell = 0; cell < before.size(); cell += 7) {
        before.set_bits(cell, cell % 2 == 0 ? 0x80000000 : 0xffc01234);
      }
      index.set(333, 0);
      const AnyArray table = upload(before, q);
      const auto add = [&](OutOfRange rule) {
        return bincount_into(q, upload(index, q), upload(weights, q), table,
                             {.columns = columns, .base = 1, .out_of_range = rule, .add = true});
      };
      EXPECT_TRUE(reports_bad_index(index, 333, [&] { add(OutOfRange::error).wait(); }));
      EXPECT_TRUE(same(table, before)) << columns << " columns";
      EXPECT_TRUE(same(add(OutOfRange::drop), exact_rows(index, weights, columns, before, 1)));
    }
  }
}

TEST(LargeTables, TakeExtremes) {
  const Queue& q = tiny_queue();
  for (const std::uint64_t columns : {std::uint64_t{1}, width}) {
    const std::uint64_t bins = 200'000 / columns;
    const HostArray index = sample_indices(i32, 400, bins, Skew::zipf);
    const HostArray values = sample(f64, index.size() * columns);
    const HostArray before = sample(f64, bins * columns, Spread::narrow, 5);
    HostArray expected = exact_scatter(index, values, ScatterOp::max, {.bins = bins, .columns = columns});
    for (std::uint64_t cell = 0; cell < expected.size(); ++cell) {
      expected.set(cell, std::max(expected.at(cell), before.at(cell)));
    }
    EXPECT_TRUE(same(scatter_into(q, upload(index, q), upload(values, q), ScatterOp::max, upload(before, q),
                                  {.columns = columns, .add = true}),
                     expected));
  }
}

TEST(LargeTables, TakeScratchMemoryForTheirTermsAlone) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t size = 400;
  for (const std::uint64_t columns : {std::uint64_t{1}, width}) {
    const std::uint64_t bins = 2'000'000 / columns;
    const AnyArray table = upload(HostArray(f32, bins * columns), q);
    q.trim();
    bincount_into(q, upload(sample_indices(i32, size, bins), q), upload(sample(f32, size * columns), q),
                  table, {.columns = columns, .add = true})
        .wait();
    EXPECT_LE(q.usage().peak_scratch_bytes, size * (128 + 16 * columns));
  }
}

}  // namespace
}  // namespace cltally::test
