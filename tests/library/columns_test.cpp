// Bincount with several weights for each index, and over a subset of the rows.
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

void expect_exact_rows(Scalar type, std::uint64_t columns) {
  for_each_workload(columns, [&](const Workload& work) {
    const HostArray weights = sample(type, work.index.size() * columns, work.spread);
    const HostArray zeros(default_total(type), work.bins * columns);
    const GuardedOutput out(zeros.type(), zeros.size(), 16, work.queue);
    bincount_into(work.queue, work.upload(work.index), work.upload(weights), out.view(),
                  {.columns = columns, .type = zeros.type()});
    EXPECT_TRUE(out.holds_only(exact_rows(work.index, weights, columns, zeros))) << Type(type).name();
  });
}

TEST(Columns, EachBinGetsARow) {
  const auto index = to_device(tiny_queue(), std::vector{2, 0, 2});
  const auto weights = to_device(tiny_queue(), std::vector<float>{1, 10, 2, 20, 3, 30});
  EXPECT_EQ(bincount(tiny_queue(), index, weights, {.columns = 2}).to_vector(),
            (std::vector<float>{2, 20, 0, 0, 4, 40}));
}

TEST(Columns, FromTwoTo1024) {
  std::vector<std::uint64_t> widths{2, 5, 128, 1024};
  if (tests_usual_tuning()) widths.insert(widths.end(), {8, 33});
  if (full_run()) widths.insert(widths.end(), {3, 4, 7, 9, 16, 31, 32, 100, 255, 256, 257, 1023});
  for (const std::uint64_t columns : widths) expect_exact_rows(f32, columns);
}

TEST(Columns, OfOtherTypes) {
  for (const Scalar type : some_of(number_types, {f64})) {
    expect_exact_rows(type, 2);
    expect_exact_rows(type, 33);
  }
}

TEST(Columns, VectorsAreSummedLaneByLane) {
  const Type type(f32, 4);
  const HostArray index = sample_indices(i32, 5003, 100, Skew::zipf);
  for (const std::uint64_t columns : {1U, 3U}) {
    const HostArray weights = sample(type, index.size() * columns, Spread::wide);
    EXPECT_TRUE(same(bincount(queue(), upload(index), upload(weights), {.bins = 100, .columns = columns}),
                     exact_rows(index, weights, 4 * columns, HostArray(type, 100 * columns))));
  }
}

TEST(Columns, AreAddedToAnExistingTable) {
  for (const std::uint64_t columns : {2U, 128U}) {
    for_each_workload(columns, [&](const Workload& work) {
      const HostArray weights = sample(f32, work.index.size() * columns, work.spread);
      const HostArray table = sample(f32, work.bins * columns, Spread::wide, 5);
      EXPECT_TRUE(same(bincount_into(work.queue, work.upload(work.index), upload_at(3, weights, work.queue),
                                     upload_at(1, table, work.queue), {.columns = columns, .add = true}),
                       exact_rows(work.index, weights, columns, table)));
    });
  }
}

TEST(Columns, ABadIndexIsNamedByItsRowOrDropped) {
  const Queue& q = tiny_queue();
  for (const std::uint64_t columns : {2U, 128U}) {
    const std::uint64_t bins = 9001 / columns;
    HostArray index = sample_indices(i32, 1031, bins, Skew::uniform, 1);
    index.set(77, 0);
    index.set_bits(500, bins + 1);
    // Times the columns, this wraps to a bin in 32 bits.
    index.set(900, lowest(i32) + 1);
    const HostArray weights = sample(f32, index.size() * columns);
    const HostArray before = sample(f32, bins * columns);
    const AnyArray table = upload(before, q);
    const auto add = [&](OutOfRange rule) {
      return bincount_into(q, upload(index, q), upload(weights, q), table,
                           {.columns = columns, .base = 1, .out_of_range = rule, .add = true});
    };
    EXPECT_TRUE(reports_bad_index(index, 77, [&] { add(OutOfRange::error).wait(); }));
    EXPECT_TRUE(same(table, before)) << columns << " columns";
    EXPECT_TRUE(same(add(OutOfRange::drop), exact_rows(index, weights, columns, before, 1)));
  }
}

TEST(Columns, ShapesThatDoNotFitAreRefused) {
  const AnyArray index = upload(counting(i32, 4));
  const AnyArray weights = upload(counting(f32, 12));
  EXPECT_TRUE(refused("columns", [&] { bincount(queue(), index, weights, {.columns = 0}); }));
  EXPECT_TRUE(refused("columns", [&] { bincount(queue(), index, {.columns = 3}); }));
  EXPECT_TRUE(refused("weights", [&] { bincount(queue(), index, weights, {.columns = 2}); }));
  EXPECT_THROW(bincount(queue(), index, weights, {.columns = (std::uint64_t{1} << 62) + 3}), UsageError);
  EXPECT_TRUE(refused(
      "out", [&] { bincount_into(queue(), index, weights, AnyArray(queue(), f32, 13), {.columns = 3}); }));
  EXPECT_THROW(bincount(queue(), index, weights, {.bins = UINT64_MAX / 3 + 2, .columns = 3}), DeviceError);
  EXPECT_TRUE(refused("rows", [&] { bincount(queue(), index, {.bins = 4, .rows = weights}); }));
}

TEST(RowSubsets, TakeRowsInAnyOrderAndMoreThanOnce) {
  std::vector<std::uint64_t> widths{2};
  if (tests_usual_tuning()) widths.insert(widths.end(), {1, 128});
  for (const std::uint64_t columns : widths) {
    for_each_workload(columns, [&](const Workload& work) {
      const HostArray rows =
          sample_indices(i32, work.index.size() - 3, work.index.size(), Skew::uniform, 0, 9);
      const HostArray weights = sample(f32, work.index.size() * columns, work.spread);
      EXPECT_TRUE(same(bincount(work.queue, work.upload(work.index), work.upload(weights),
                                {.bins = work.bins, .columns = columns, .rows = work.upload(rows)}),
                       exact_rows(gathered(work.index, rows), rows_at(weights, columns, rows), columns,
                                  HostArray(f32, work.bins * columns))));
    });
  }
}

TEST(RowSubsets, OtherRowsAreNotLookedAt) {
  const AnyArray index = upload(numbers(i32, {1, -7, 3, 900, 1}));
  const AnyArray rows = upload(numbers(i32, {4, 0, 2}));
  EXPECT_TRUE(same(bincount(queue(), index, {.rows = rows}), numbers(i64, {0, 2, 0, 1})));
  // The base is that of the bins: rows count from 0 regardless.
  EXPECT_TRUE(same(bincount(queue(), index, {.rows = rows, .base = 1}), numbers(i64, {2, 0, 1})));
  EXPECT_TRUE(same(bincount(queue(), index, {.bins = 2, .rows = rows.slice(0, 0)}), HostArray(i64, 2)));
}

TEST(RowSubsets, AnErrorCountsPositionsAmongTheRows) {
  const HostArray index = numbers(i32, {1, 1, 1, 9, 1});
  const auto count = [&](const HostArray& rows) {
    bincount(queue(), upload(index), {.bins = 2, .rows = upload(rows)}).wait();
  };
  const HostArray to_bad_index = numbers(i32, {0, 3, 4});
  EXPECT_TRUE(reports_bad_index(gathered(index, to_bad_index), 1, [&] { count(to_bad_index); }));
  const HostArray bad_rows = numbers(i32, {0, 1, 5, -1});
  EXPECT_TRUE(reports_bad_index(bad_rows, 2, [&] { count(bad_rows); }));
}

}  // namespace
}  // namespace cltally::test
