// Accumulators of statistics, and all accumulators as bytes.
#include "support/moment_oracle.hpp"
#include "support/parts.hpp"

namespace cltally::test {
namespace {

template <class Accumulator>
Accumulator reloaded(const Accumulator& accumulator) {
  return Accumulator::load(queue(), accumulator.save());
}

TEST(Saved, StatisticsOfColumnsHaveTheBitsOfOneCall) {
  constexpr std::uint64_t columns = 5;
  for (const Scalar type : some_of(number_types, {f32})) {
    for (const Spread spread : spreads) {
      SCOPED_TRACE(Type(type).name() + ", " + describe(spread));
      const HostArray values = sample(type, 700 * columns, spread);
      StatisticsAccumulator all(queue(), type, {columns}, {Reduction::variance, Reduction::max});
      const StatisticsAccumulator none = all;
      for (const std::uint64_t size : {35U, 1001U, 0U, 4U, 2460U}) {
        const HostArray part = values.slice(all.size(), size);
        StatisticsAccumulator own = none;
        HostArray index(i32, part.size());
        for (std::uint64_t i = 0; i < part.size(); ++i) index.set_bits(i, (all.size() + i) % columns);
        if (part.size() % columns == 0 && all.size() % columns == 0) {
          own.add(upload(part), Segments::columns(part.size() / columns, columns));
        } else {
          own.scatter(on_host(index), on_host(part));
        }
        all.merge(reloaded(own));
      }
      const TrueMoments expected = true_moments(
          values, columns, [](std::uint64_t i) { return i % columns; }, 1);
      EXPECT_TRUE(same(all.result(Reduction::count), expected.count));
      EXPECT_TRUE(same(all.result(Reduction::variance, {.ddof = 1}), expected.variance));
      std::vector<std::uint64_t> first_column;
      for (std::uint64_t i = 0; i < values.size(); i += columns) first_column.push_back(i);
      EXPECT_TRUE(
          same(all.result(Reduction::max).slice(0, 1), extreme_of(End::high, values.take(first_column))));
      EXPECT_EQ(none.size(), 0U);
    }
  }
}

TEST(Saved, StatisticsOfSegments) {
  const HostArray values = sample(f32, 3001, Spread::full);
  StatisticsAccumulator parts(queue(), f32, {3}, {Reduction::mean});
  parts.add(upload(values), Segments::by_offsets(upload(numbers(i32, {0, 2, 2, 3001}))));
  EXPECT_TRUE(same(parts.result(Reduction::mean),
                   true_moments(values, 3, [](std::uint64_t i) { return i < 2 ? 0 : 2; }).mean));
}

TEST(Saved, HostDataStreamsThroughStatistics) {
  for (const Spread spread : {Spread::narrow, Spread::full, Spread::cancelling}) {
    const HostArray values = sample(f64, 3001, spread);
    EXPECT_TRUE(same(HostArray(variance(tiny_queue(), on_host(values))),
                     true_moments(values, 1, [](std::uint64_t) { return 0; }).variance));
  }
}

TEST(Saved, ABadIndexLeavesStatisticsUnchanged) {
  StatisticsAccumulator bins(queue(), f32, {2});
  const HostArray values = numbers(f32, {1, 2});
  bins.scatter(on_host(numbers(i32, {0, 0})), on_host(values));
  const std::vector<std::byte> before = bins.save();
  EXPECT_TRUE(reports_bad_index(numbers(i32, {0, 0, 1, 2}), 3, [&] {
    bins.scatter(on_host(numbers(i32, {1, 2})), on_host(values));
  }));
  EXPECT_EQ(bins.save(), before);
  EXPECT_TRUE(refused("segments", [&] { bins.add(on_host(values)); }));
  EXPECT_TRUE(refused("statistic", [&] { (void)bins.result(Reduction::min); }));
}

TEST(Saved, EveryChangedOrMissingByteIsRefused) {
  SumAccumulator sum(queue(), f32);
  sum.add(on_host(numbers(f32, {1e30L, 1})));
  const std::vector<std::byte> saved = sum.save();
  for (std::size_t k = 0; k < saved.size(); ++k) {
    std::vector<std::byte> changed = saved;
    changed[k] ^= std::byte{4};
    EXPECT_TRUE(refused("saved", [&] { (void)SumAccumulator::load(queue(), changed); })) << k;
    EXPECT_TRUE(refused("saved", [&] { (void)SumAccumulator::load(queue(), std::span(saved).first(k)); }))
        << k;
  }
  EXPECT_TRUE(refused("a sum's, not a scan's", [&] { (void)ScanAccumulator::load(queue(), saved); }));
}

}  // namespace
}  // namespace cltally::test
