#include <array>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr std::array operations{ScatterOp::min, ScatterOp::max, ScatterOp::argmin, ScatterOp::argmax,
                                ScatterOp::mean};

AnyArray scattered(const HostArray& index, const HostArray& values, ScatterOp op,
                   const ScatterOptions& options = {}) {
  return scatter(tiny_queue(), upload(index, tiny_queue()), upload(values, tiny_queue()), op, options);
}

AssertionResult scatters_exactly(const HostArray& index, const HostArray& values, ScatterOp op,
                                 std::uint64_t bins) {
  return same(scattered(index, values, op, {.bins = bins}), exact_scatter(index, values, op, {.bins = bins}))
         << "; " << describe(op) << " of " << values.type().name() << ", " << bins << " bins";
}

TEST(Scatter, MaxOfNegativeValues) {
  EXPECT_TRUE(same(scattered(numbers(i32, {0, 1, 0}), numbers(f32, {-0.1, -0.2, -0.3}), ScatterOp::max),
                   numbers(f32, {-0.1, -0.2})));
}

TEST(Scatter, EveryOperationAtAnySkew) {
  for (const ScatterOp op : operations) {
    for_each_workload(1, [&](const Workload& work) {
      const HostArray values = sample(f32, work.index.size(), work.spread);
      const HostArray expected = exact_scatter(work.index, values, op, {.bins = work.bins});
      const GuardedOutput out(expected.type(), work.bins, 16, work.queue);
      scatter_into(work.queue, work.upload(work.index), work.upload(values), op, out.view());
      EXPECT_TRUE(out.holds_only(expected)) << describe(op);
    });
  }
}

TEST(Scatter, OtherTypes) {
  for (const Scalar type : number_types) {
    for (const ScatterOp op : operations) {
      const bool usual = (type == f64 && op == ScatterOp::argmin) || (type == i8 && op == ScatterOp::max) ||
                         (type == u64 && op == ScatterOp::min) || (type == i64 && op == ScatterOp::mean);
      const bool on_gpu = tests_usual_tuning() && (type == f16 || type == f64);
      if (!usual && !on_gpu && !full_run()) continue;
      for (const Spread spread : {Spread::narrow, Spread::full, Spread::saturated}) {
        for (const std::uint64_t bins : {100U, 9001U}) {
          EXPECT_TRUE(scatters_exactly(sample_indices(i32, 5003, bins, Skew::zipf),
                                       sample(type, 5003, spread), op, bins));
        }
      }
    }
  }
}

TEST(Scatter, NanZerosAndInfinities) {
  const Real nan = not_a_number;
  const HostArray index = numbers(i32, {0, 0, 0, 0, 1, 1, 2, 2, 3, 4});
  HostArray values = numbers(f32, {1, nan, nan, infinity, 0, -0.0L, -0.0L, 0, infinity, -infinity});
  // A sign and a payload must neither show in the result nor decide between NaNs.
  values.set_bits(1, 0xffff'ffff);
  EXPECT_TRUE(
      same(scattered(index, values, ScatterOp::min), numbers(f32, {nan, -0.0L, -0.0L, infinity, -infinity})));
  EXPECT_TRUE(same(scattered(index, values, ScatterOp::max), numbers(f32, {nan, 0, 0, infinity, -infinity})));
  EXPECT_TRUE(same(scattered(index, values, ScatterOp::argmin), numbers(i64, {1, 4, 6, 8, 9})));
  EXPECT_TRUE(same(scattered(index, values, ScatterOp::argmax), numbers(i64, {1, 4, 6, 8, 9})));
  EXPECT_TRUE(
      same(scattered(index, values, ScatterOp::mean), numbers(f32, {nan, 0, 0, infinity, -infinity})));
}

TEST(Scatter, TheFirstOfEqualValuesWins) {
  const HostArray index = numbers(i32, {2, 0, 1}).cycled(many);
  for (const ScatterOp op : {ScatterOp::argmin, ScatterOp::argmax}) {
    EXPECT_TRUE(same(scattered(index, filled(f32, many, 7), op), numbers(i64, {1, 2, 0})));
  }
}

TEST(Scatter, EmptyBinsHoldAStatedValue) {
  const std::array<Real, operations.size()> usual{infinity, -infinity, -1, -1, not_a_number};
  // Bins 0 and 3 hold values that equal an identity, and are not empty for that.
  const HostArray index = numbers(i32, {0, 3});
  const HostArray values = numbers(f32, {infinity, -infinity});
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const ScatterOp op = operations.at(i);
    const HostArray none = download(scattered(HostArray(i32, 0), HostArray(f32, 0), op, {.bins = 3}));
    EXPECT_TRUE(same(none, filled(usual.at(i) == -1 ? i64 : f32, 3, usual.at(i)))) << describe(op);
    EXPECT_TRUE(same(scattered(index, values, op, {.empty = 42}),
                     exact_scatter(index, values, op, {.bins = 4, .empty = 42})))
        << describe(op);
  }
}

TEST(Scatter, TheMeanIsRoundedOnce) {
  for (const Scalar type : some_of(float_types, {f32})) {
    for (const HostArray& terms : hard_sums(type)) {
      EXPECT_TRUE(scatters_exactly(filled(i32, terms.size(), 1), terms, ScatterOp::mean, 2));
    }
  }
  const Real big = largest(f32);
  // The sum of the first bin overflows. That of the second, if rounded, would lose its last term.
  EXPECT_TRUE(same(
      scattered(numbers(i32, {0, 0, 1, 1, 1}), numbers(f32, {big, big, two_to(24), 0, 1}), ScatterOp::mean),
      numbers(f32, {big, 5'592'405.5})));
}

TEST(Scatter, AMeanMayHaveAnyFloatType) {
  const HostArray index = sample_indices(i32, 5003, 100, Skew::zipf);
  const HostArray values = sample(f32, 5003, Spread::wide);
  for (const Scalar type : some_of(float_types, {f64})) {
    EXPECT_TRUE(same(scattered(index, values, ScatterOp::mean, {.bins = 100, .type = type}),
                     exact_scatter(index, values, ScatterOp::mean, {.bins = 100, .type = type})));
  }
}

TEST(Scatter, ColumnsOfARowSubset) {
  for (const ScatterOp op : {ScatterOp::argmax, ScatterOp::mean}) {
    for (const std::uint64_t columns : {3U, 40U}) {
      if (columns > 3 && !tests_usual_tuning()) continue;
      const HostArray index = sample_indices(i32, 5003, 300, Skew::zipf, 1);
      const HostArray values = sample(f32, index.size() * columns);
      const HostArray rows = sample_indices(i32, 2003, index.size(), Skew::uniform, 0, 9);
      EXPECT_TRUE(
          same(scattered(index, values, op,
                         {.bins = 300, .columns = columns, .rows = upload(rows, tiny_queue()), .base = 1}),
               exact_scatter(gathered(index, rows), rows_at(values, columns, rows), op,
                             {.bins = 300, .columns = columns, .base = 1})))
          << describe(op) << ", " << columns << " columns";
    }
  }
}

TEST(Scatter, WhatTheOutputHoldsTakesPartOnRequest) {
  const Queue& q = tiny_queue();
  const AnyArray values = upload(numbers(f32, {5, 5, 5, 0}), q);
  const HostArray before = numbers(f32, {9, 1, not_a_number, -0.0L, 3});
  const auto add = [&](const HostArray& index, ScatterOp op, const AnyArray& out) {
    return scatter_into(q, upload(index, q), values, op, out, {.add = true});
  };
  EXPECT_TRUE(same(add(counting(i32, 4), ScatterOp::max, upload(before, q)),
                   numbers(f32, {9, 5, not_a_number, 0, 3})));
  EXPECT_TRUE(same(add(counting(i32, 4), ScatterOp::min, upload(before, q)),
                   numbers(f32, {5, 1, not_a_number, -0.0L, 3})));

  const HostArray bad = numbers(i32, {1, 1, 1, 5});
  const AnyArray out = upload(before, q);
  EXPECT_TRUE(reports_bad_index(bad, 3, [&] { add(bad, ScatterOp::max, out).wait(); }));
  EXPECT_TRUE(same(out, before));
}

TEST(Scatter, ABadIndexIsNamedOrDropped) {
  HostArray index = sample_indices(i32, 5003, 100);
  index.set(1234, 100);
  index.set(4000, -1);
  HostArray values = sample(f32, index.size());
  values.set(1234, not_a_number);
  for (const ScatterOp op : operations) {
    EXPECT_TRUE(reports_bad_index(index, 1234, [&] { scattered(index, values, op, {.bins = 100}).wait(); }));
    EXPECT_TRUE(same(scattered(index, values, op, {.bins = 100, .out_of_range = OutOfRange::drop}),
                     exact_scatter(index, values, op, {.bins = 100})))
        << describe(op);
  }
}

TEST(Scatter, MisuseIsRefused) {
  const Queue& q = queue();
  const AnyArray ints = upload(counting(i32, 8));
  const AnyArray floats = upload(counting(f32, 8));
  const AnyArray out(q, f32, 8);
  EXPECT_TRUE(refused("values", [&] { scatter(q, ints, floats.slice(0, 7), ScatterOp::max); }));
  EXPECT_TRUE(refused("index", [&] { scatter(q, floats, floats, ScatterOp::max); }));
  EXPECT_TRUE(refused("out", [&] { scatter_into(q, ints, floats, ScatterOp::max, floats); }));
  EXPECT_TRUE(refused("add", [&] { scatter(q, ints, floats, ScatterOp::max, {.add = true}); }));
  EXPECT_TRUE(refused("add", [&] { scatter_into(q, ints, floats, ScatterOp::mean, out, {.add = true}); }));
  EXPECT_TRUE(refused("type", [&] { scatter(q, ints, ints, ScatterOp::mean, {.type = i64}); }));
  EXPECT_TRUE(refused("type", [&] { scatter(q, ints, floats, ScatterOp::min, {.type = f64}); }));
  EXPECT_TRUE(refused("empty", [&] { scatter(q, ints, ints, ScatterOp::min, {.empty = 0.5}); }));
  EXPECT_THROW(scatter_into(q, ints, floats, ScatterOp::argmax, out), UsageError);
}

}  // namespace
}  // namespace cltally::test
