// Each kernel on inputs small enough for Oclgrind. A view ends where its buffer does, so that the
// simulator sees any access past it.
#include <algorithm>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/harness.hpp"
#include "support/moment_oracle.hpp"

namespace cltally::test {
namespace {

/// Less than a tile, a few tiles, and many.
const std::vector<std::uint64_t> sizes{1, 131, 2053};

AnyArray at_buffer_end(const HostArray& values, std::uint64_t offset = 1) {
  HostArray whole(values.type(), offset + values.size());
  const std::size_t bytes = values.type().size();
  std::copy_n(values.data(), values.size() * bytes, whole.data() + offset * bytes);
  return upload(whole, tiny_queue()).slice(offset, values.size());
}

TEST(Simulated, Sum) {
  for (const Scalar type : {u8, f32, f64}) {
    for (const std::uint64_t size : sizes) {
      EXPECT_TRUE(
          same(sum(tiny_queue(), at_buffer_end(sample(type, size), 0)), exact_sum(sample(type, size))));
      const HostArray terms = sample(type, size, Spread::cancelling);
      EXPECT_TRUE(same(sum(tiny_queue(), at_buffer_end(terms)), exact_sum(terms)));
    }
  }
}

TEST(Simulated, Variance) {
  const HostArray terms = sample(f32, 131, Spread::wide);
  EXPECT_TRUE(same(variance(tiny_queue(), at_buffer_end(terms)),
                   true_moments(terms, 1, [](std::uint64_t) { return 0; }).variance));
  for (const std::uint64_t bins : {3U, 400U}) {
    const HostArray index = sample_indices(i32, terms.size(), bins);
    EXPECT_TRUE(same(scatter(tiny_queue(), at_buffer_end(index), at_buffer_end(terms), ScatterOp::variance,
                             {.bins = bins}),
                     true_moments(terms, bins, [&](std::uint64_t i) { return index.bits(i); }).variance));
  }
}

TEST(Simulated, Scan) {
  for (const Scalar type : {i32, f32}) {
    for (const std::uint64_t size : sizes) {
      const HostArray narrow = sample(type, size);
      EXPECT_TRUE(same(scan(tiny_queue(), at_buffer_end(narrow, 0), {.type = type}),
                       exact_scan(narrow, {.type = type})));
      const HostArray terms = sample(type, size, Spread::full);
      const AnyArray values = at_buffer_end(terms);
      EXPECT_TRUE(same(scan_into(tiny_queue(), values, values, {.exclusive = true, .initial = 3}),
                       exact_scan(terms, {.exclusive = true, .initial = 3, .type = type})));
    }
  }
}

TEST(Simulated, FastSumAndScan) {
  for (const std::uint64_t size : sizes) {
    const AnyArray ones = at_buffer_end(filled(f32, size, 1));
    const HostArray prefixes = counting(f32, size, 1);
    EXPECT_TRUE(same(sum(tiny_queue(), ones, {.precision = Precision::fast}), prefixes.slice(size - 1, 1)));
    EXPECT_TRUE(same(scan(tiny_queue(), ones, {.precision = Precision::fast}), prefixes));
  }
}

TEST(Simulated, Extremes) {
  for (const std::uint64_t size : sizes) {
    const HostArray values = sample(f32, size);
    EXPECT_TRUE(is_extreme(End::high, argmax(tiny_queue(), at_buffer_end(values)), values));
    EXPECT_TRUE(is_extreme(End::low, min(tiny_queue(), at_buffer_end(values, 0)), values));
  }
}

TEST(Simulated, Select) {
  for (const std::uint64_t size : sizes) {
    const HostArray values = sample(f32, size);
    const HostArray matches = values.take(positions_where(values, [](Real x) { return x < 0; }));
    for (const std::uint64_t capacity : {matches.size(), matches.size() / 2}) {
      const Column out{.into = at_buffer_end(HostArray(f32, capacity))};
      const Selection selection = select(tiny_queue(), at_buffer_end(values), "x < 0", {.columns = {out}});
      EXPECT_EQ(selection.needed(), matches.size());
      EXPECT_TRUE(same(selection.kept(), matches.slice(0, capacity)));
    }
  }
}

TEST(Simulated, ArgmaxAndSelectThroughIds) {
  const HostArray array = sample(f32, 50);
  const auto step = [&](const HostArray& ids) {
    const AnyArray id_list = at_buffer_end(ids);
    return argmax_and_select(tiny_queue(), gather(at_buffer_end(array, 0), id_list, {.base = 1}), f32, "x",
                             "x < 0", {.columns = {{.from = id_list}}});
  };
  for (const std::uint64_t size : sizes) {
    HostArray ids = sample_indices(i32, size, 50, Skew::uniform, 1);
    const HostArray values = gathered(array, ids, 1);
    const auto both = step(ids);
    EXPECT_TRUE(is_extreme(End::high, both.highest, values));
    EXPECT_TRUE(same(both.selection.kept(), ids.take(positions_where(values, [](Real x) { return x < 0; }))));

    ids.set(size - 1, 0);
    ids.set(size / 2, 51);
    EXPECT_TRUE(reports_bad_index(ids, size / 2, [&] { step(ids).highest.wait(); }));
  }
}

TEST(Simulated, Counts) {
  for (const std::uint64_t bins : {5U, 67U, 1031U}) {
    HostArray index = sample_indices(i32, sizes.back(), bins, Skew::zipf);
    const auto counts = [&] { return bincount(tiny_queue(), at_buffer_end(index), {.bins = bins}); };
    EXPECT_TRUE(same(counts(), exact_counts(index, HostArray(i64, bins))));
    index.set_bits(700, bins);
    index.set(1900, -1);
    EXPECT_TRUE(reports_bad_index(index, 700, [&] { counts().wait(); }));
  }
}

TEST(Simulated, WeightedBincount) {
  for (const Scalar type : {f32, f64}) {
    for (const std::uint64_t bins : {5U, 521U}) {
      for (const Spread spread : {Spread::narrow, Spread::wide}) {
        const HostArray index = sample_indices(i32, 1031, bins, Skew::zipf);
        HostArray weights = sample(type, index.size(), spread);
        weights.set(500, infinity);
        const HostArray before = sample(type, bins);
        const bool add = spread == Spread::wide;
        EXPECT_TRUE(same(bincount_into(tiny_queue(), at_buffer_end(index), at_buffer_end(weights, 2),
                                       at_buffer_end(before), {.add = add}),
                         exact_bincount(index, weights, add ? before : HostArray(type, bins))))
            << bins << " bins, " << describe(spread);
      }
    }
  }
}

TEST(Simulated, PartitionedBincount) {
  constexpr std::uint64_t bins = 4099;
  for (const Skew skew : skews) {
    HostArray index = sample_indices(i32, sizes.back(), bins, skew);
    const HostArray weights = sample(f32, index.size(), skew == Skew::zipf ? Spread::wide : Spread::narrow);
    const auto totals = [&] {
      return bincount_into(tiny_queue(), at_buffer_end(index), at_buffer_end(weights),
                           at_buffer_end(HostArray(f32, bins)));
    };
    EXPECT_TRUE(same(totals(), exact_bincount(index, weights, HostArray(f32, bins)))) << describe(skew);
    if (skew != Skew::uniform) continue;
    EXPECT_TRUE(same(bincount(tiny_queue(), at_buffer_end(index), {.bins = bins}),
                     exact_counts(index, HostArray(i64, bins))));
    index.set_bits(700, bins);
    EXPECT_TRUE(reports_bad_index(index, 700, [&] { totals().wait(); }));
  }
}

TEST(Simulated, ColumnsAndRowSubsets) {
  for (const std::uint64_t columns : {3U, 8U}) {
    const std::uint64_t bins = 4099 / columns;
    const HostArray index = sample_indices(i32, 1031, bins, Skew::zipf);
    const HostArray weights = sample(f32, index.size() * columns);
    const HostArray zeros(f32, bins * columns);
    const auto totals = [&](const std::optional<AnyArray>& rows) {
      return bincount_into(tiny_queue(), at_buffer_end(index), at_buffer_end(weights), at_buffer_end(zeros),
                           {.columns = columns, .rows = rows});
    };
    EXPECT_TRUE(same(totals({}), exact_rows(index, weights, columns, zeros))) << columns;
    const HostArray rows = sample_indices(i32, 131, index.size());
    EXPECT_TRUE(same(totals(at_buffer_end(rows)),
                     exact_rows(gathered(index, rows), rows_at(weights, columns, rows), columns, zeros)));
  }
}

TEST(Simulated, AFewTermsOrRowsInALargeTable) {
  for (const std::uint64_t columns : {1U, 9U}) {
    const std::uint64_t bins = 4099 / columns;
    const HostArray index = sample_indices(i32, 131, bins, Skew::zipf);
    const HostArray weights = sample(f32, index.size() * columns, Spread::outliers);
    const HostArray table = sample(f32, bins * columns);
    EXPECT_TRUE(same(bincount_into(tiny_queue(), at_buffer_end(index), at_buffer_end(weights),
                                   at_buffer_end(table), {.columns = columns, .add = true}),
                     exact_rows(index, weights, columns, table)));
  }
}

TEST(Simulated, ShortRunsOfASortedIndex) {
  const HostArray index = sample_indices(i32, 1031, 1500, Skew::sorted);
  const HostArray weights = sample(f32, index.size(), Spread::wide);
  const HostArray table = sample(f32, 4099);
  for (const bool add : {false, true}) {
    EXPECT_TRUE(same(bincount_into(tiny_queue(), at_buffer_end(index), at_buffer_end(weights),
                                   at_buffer_end(table), {.add = add}),
                     exact_bincount(index, weights, add ? table : HostArray(f32, table.size()))));
  }
}

TEST(Simulated, TransposedResults) {
  const HostArray stored = counting(i32, 37 * 21);
  HostArray expected(i64, stored.size());
  for (std::uint64_t i = 0; i < stored.size(); ++i)
    expected.set(i, stored.at(i / 21 + i % 21 * 37) + (i % 21 != 0 ? expected.at(i - 1) : 0));
  EXPECT_TRUE(same(scan_segments(tiny_queue(), view(at_buffer_end(stored), {{37, 21}, {1, 37}}),
                                 Segments::along({37, 21}, {1})),
                   expected));
}

TEST(Simulated, CsrPlan) {
  const HostArray ids = sample_indices(i32, 600, 50);
  const HostArray frame = sample(f32, 50, Spread::wide);
  HostArray rows = filled(i32, ids.size(), 2);
  rows.set(0, 0);
  const Plan plan =
      Plan::from_csr(tiny_queue(), at_buffer_end(numbers(i32, {0, 1, 1, 600})), at_buffer_end(ids), 50);
  EXPECT_TRUE(
      same(plan(at_buffer_end(frame)), exact_bincount(rows, gathered(frame, ids), HostArray(f32, 3))));
}

TEST(Simulated, Scatter) {
  for (const ScatterOp op : {ScatterOp::max, ScatterOp::argmin, ScatterOp::mean}) {
    for (const std::uint64_t bins : {5U, 4099U}) {
      const HostArray index = sample_indices(i32, 1031, bins, Skew::zipf);
      const HostArray values = sample(f32, index.size());
      EXPECT_TRUE(same(scatter(tiny_queue(), at_buffer_end(index), at_buffer_end(values), op, {.bins = bins}),
                       exact_scatter(index, values, op, {.bins = bins})))
          << describe(op) << ", " << bins << " bins";
    }
  }
}

TEST(Simulated, Histogram) {
  HostArray values = sample(f32, 1031);
  values.set(5, not_a_number);
  values.set(6, infinity);
  values.set(7, 3);
  for (const Edges& edges : {Edges::even(9, -2, 3), Edges({-2, -0.5, 0, 0.25, 3})}) {
    EXPECT_TRUE(same(histogram(tiny_queue(), at_buffer_end(values), edges),
                     exact_counts(bins_of({{values, edges.values()}}), HostArray(i64, edges.bins()))));
  }
}

TEST(Simulated, Plan) {
  for (const std::uint64_t bins : {5U, 4099U}) {
    for (const Skew skew : {Skew::uniform, Skew::sorted}) {
      const HostArray index = sample_indices(i32, sizes.back(), bins, skew);
      const HostArray weights = sample(f32, index.size());
      const Plan plan(tiny_queue(), at_buffer_end(index), {.bins = bins});
      EXPECT_TRUE(same(plan(at_buffer_end(weights)), exact_bincount(index, weights, HostArray(f32, bins))))
          << bins << " bins, " << describe(skew);
    }
  }
}

TEST(Simulated, Col2im) {
  const std::vector<WindowAxis> axes{{.image = 7, .window = 3, .padding = 1},
                                     {.image = 9, .window = 2, .stride = 2, .dilation = 3}};
  for (const WindowLayout layout : {WindowLayout::by_window, WindowLayout::by_offset}) {
    const HostArray index = window_positions(axes, 2, layout);
    const HostArray values = sample(f32, index.size(), Spread::wide);
    const HostArray zeros(f32, 2 * image_size(axes));
    EXPECT_TRUE(
        same(col2im_into(tiny_queue(), at_buffer_end(values), axes, at_buffer_end(zeros), {.layout = layout}),
             exact_bincount(index, values, zeros)));
  }
}

}  // namespace
}  // namespace cltally::test
