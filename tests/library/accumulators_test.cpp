// Accumulators give the bits of one call on the whole input, however it is split.
#include "cltally/accumulators.hpp"

#include "support/binning_oracle.hpp"
#include "support/parts.hpp"
#include "support/variables.hpp"

namespace cltally::test {
namespace {

HostArray summed_in_parts(const HostArray& terms, std::optional<Type> type = {}) {
  SumAccumulator total(queue(), terms.type(), type);
  for (const HostArray& part : uneven_parts(terms)) total.add(upload(part));
  EXPECT_EQ(total.size(), terms.size());
  return HostArray(total.result());
}

HostArray scanned_in_parts(const HostArray& terms, const ScanRules& rules = {}) {
  ScanAccumulator scanner(queue(), terms.type(),
                          {rules.exclusive, static_cast<double>(rules.initial), rules.type});
  std::vector<HostArray> prefixes;
  for (const HostArray& part : uneven_parts(terms)) prefixes.push_back(download(scanner.add(upload(part))));
  return joined(prefixes);
}

TEST(Accumulators, SumsAndScansAreExactAtEverySpread) {
  for (const auto [from, to] : conversions({{f32, f32}, {f64, f64}, {i32, i64}, {i64, f32}, {i32, i32}})) {
    for (const Spread spread : spreads) {
      SCOPED_TRACE(describe({from, to}) + ", " + describe(spread));
      const HostArray terms = sample(from, 20'011, spread);
      EXPECT_TRUE(same(summed_in_parts(terms, to), exact_sum(terms, to)));
      const ScanRules rules = {.initial = 3, .type = to};
      EXPECT_TRUE(same(scanned_in_parts(terms, rules), exact_scan(terms, rules)));
    }
  }
}

TEST(Accumulators, NothingIsRoundedOrLostBetweenChunks) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    for (const HostArray& terms : hard_sums(type)) {
      SumAccumulator total(queue(), type);
      ScanAccumulator scanner(queue(), type);
      BincountAccumulator bins(queue(), 1, {.weights = type});
      for (std::uint64_t k = 0; k < terms.size(); ++k) {
        const AnyArray term = upload(terms.slice(k, 1));
        const HostArray so_far = exact_sum(terms.slice(0, k + 1));
        total.add(term);
        bins.add(upload(HostArray(i32, 1)), term);
        EXPECT_TRUE(same(HostArray(total.result()), so_far));
        EXPECT_TRUE(same(scanner.add(term), so_far));
        EXPECT_TRUE(same(bins.result(), so_far));
      }
    }
  }
}

TEST(Accumulators, VectorsGoLaneByLane) {
  for (const Type type : {Type(f32, 4), Type(i16, 2)}) {
    const HostArray terms = sample(type, 5'003, Spread::wide);
    EXPECT_TRUE(same(summed_in_parts(terms), exact_sum(terms)));
    EXPECT_TRUE(same(scanned_in_parts(terms, {.exclusive = true}), exact_scan(terms, {.exclusive = true})));
  }
}

TEST(Accumulators, TermsMayComeFromNoArrayAtAll) {
  const AnyInput terms = generate(1'000, f32, "i");
  EXPECT_TRUE(same(scan(queue(), terms), exact_scan(counting(f32, 1'000))));
  SumAccumulator total(queue(), f32);
  total.add(terms);
  EXPECT_EQ(total.result().as<double>(), 499'500);
}

TEST(Accumulators, EmptyOnesHaveEmptyResults) {
  SumAccumulator total(queue(), f64);
  EXPECT_TRUE(same(HostArray(total.result()), HostArray(f64, 1)));
  total.merge(SumAccumulator(queue(), f64));
  EXPECT_TRUE(same(HostArray(total.result()), HostArray(f64, 1)));
  EXPECT_FALSE(ExtremeAccumulator(queue(), f32, Extreme::max).result());
  EXPECT_TRUE(same(BincountAccumulator(queue(), 5, {.weights = f32}).result(), HostArray(f32, 5)));
  BincountAccumulator no_bins(queue(), 0, {.out_of_range = OutOfRange::drop});
  no_bins.add(upload(counting(i32, 9)));
  no_bins.merge(no_bins);
  EXPECT_TRUE(same(no_bins.result(), HostArray(i64, 0)));
}

TEST(Accumulators, AScanGoesOnInPlaceFromAMergedSum) {
  const HostArray terms = sample(f64, 9'000, Spread::cancelling);
  SumAccumulator earlier(queue(), f64);
  earlier.add(upload(terms.slice(0, 4'000)));
  ScanAccumulator scanner(queue(), f64);
  scanner.merge(earlier);
  for (const std::uint64_t first : {4'000, 6'500}) {
    const AnyArray chunk = upload(terms.slice(first, 2'500));
    EXPECT_TRUE(same(scanner.add_into(chunk, chunk), exact_scan(terms).slice(first, 2'500)));
  }
}

TEST(Accumulators, ExtremesKeepTheFirstOfTheBest) {
  std::vector<HostArray> inputs = {numbers(f32, {0.0L, -0.0L, 0.0L}), numbers(f32, {-0.0L, 0.0L, -0.0L}),
                                   numbers(f32, {-1, infinity, not_a_number, -infinity, not_a_number}),
                                   numbers(f32, {-2, -1, -3, -3, -1}),
                                   numbers(i64, {lowest(i64), largest(i64), -1, lowest(i64), largest(i64)})};
  for (const Scalar type : some_of(number_types, {u64})) inputs.push_back(sample(type, 40, Spread::wide));
  for (const HostArray& values : inputs) {
    for (const Extreme sought : {Extreme::min, Extreme::max, Extreme::argmin, Extreme::argmax}) {
      ExtremeAccumulator added(queue(), values.type(), sought);
      ExtremeAccumulator merged(queue(), values.type(), sought);
      for (std::uint64_t k = 0; k < values.size(); ++k) {
        ExtremeAccumulator one(queue(), values.type(), sought);
        for (ExtremeAccumulator* each : {&added, &one}) each->add(upload(values.slice(k, 1)));
        merged.merge(one);
      }
      EXPECT_TRUE(is_found(sought, added.result(), values));
      EXPECT_TRUE(is_found(sought, merged.result(), values));
    }
  }
}

TEST(Accumulators, AGatheredExtremeHasItsId) {
  const AnyArray values = upload(numbers(f32, {5, 9, 7}));
  ExtremeAccumulator highest(queue(), f32, Extreme::argmax);
  highest.add(gather(values, upload(numbers(i32, {1, 3})), {.base = 1}));
  highest.add(gather(values, upload(numbers(i32, {1, 2})), {.base = 1}));
  const auto found = highest.result().value_or(Extremum<Value>{0, {}, 0});
  EXPECT_EQ(found.position, 3U);
  EXPECT_EQ(found.id, 2U);
}

TEST(Accumulators, BinsAreExactAtEverySpread) {
  for (const auto [from, to] : conversions({{f32, f32}, {f64, f64}, {i64, f32}, {i32, i32}})) {
    for (const Spread spread : spreads) {
      SCOPED_TRACE(describe({from, to}) + ", " + describe(spread));
      const HostArray index = sample_indices(i32, 6'007, 37, Skew::zipf, 1);
      const HostArray weights = sample(from, index.size(), spread);
      const BincountAccumulatorOptions options = {.weights = from, .base = 1, .type = to};
      std::array halves = {BincountAccumulator(queue(), 37, options),
                           BincountAccumulator(tiny_queue(), 37, options)};
      const auto index_parts = uneven_parts(index);
      const auto weight_parts = uneven_parts(weights);
      for (std::size_t k = 0; k < index_parts.size(); ++k)
        halves.at(k % 2).add(on_host(index_parts[k]), on_host(weight_parts[k]));
      halves[0].merge(halves[1]);
      EXPECT_TRUE(same(halves[0].result(), exact_bincount(index, weights, HostArray(to, 37), 1)));
    }
  }
}

// The tiny tuning passes carries up after 2^14 terms, where the usual one takes 2^29. These bins need rounds.
TEST(Accumulators, ALongChunkOfRowsIsAddedInSegments) {
  const HostArray index = sample_indices(i32, 40'001, 9'000);
  const HostArray weights = sample(Type(f32, 2), 2 * index.size(), Spread::saturated);
  BincountAccumulator bins(tiny_queue(), 9'000, {.weights = weights.type(), .columns = 2});
  bins.add(upload(index, tiny_queue()), upload(weights, tiny_queue()));
  EXPECT_TRUE(same(bins.result(), exact_rows(index, weights, 4, HostArray(weights.type(), 18'000))));
}

TEST(Accumulators, ANonfiniteWeightSpoilsOnlyItsOwnBin) {
  const HostArray index = numbers(i32, {0, 1, 2, 3, 1, 2, 3});
  const HostArray weights = numbers(f64, {-0.1L, infinity, infinity, not_a_number, 1, -infinity, 1});
  BincountAccumulator bins(queue(), 4, {.weights = f64});
  for (const std::uint64_t k : {3, 2, 1, 0, 4, 5, 6})
    bins.add(upload(index.slice(k, 1)), upload(weights.slice(k, 1)));
  EXPECT_TRUE(same(bins.result(), exact_bincount(index, weights, HostArray(f64, 4))));
}

TEST(Accumulators, ManyBinsTakeOnlyTheLimbsInUse) {
  // All 68 words of 1,000 bins would not fit.
  const Queue small = masked_queue("allocation=65536");
  const HostArray index = sample_indices(i32, 2'000, 1'000);
  const HostArray weights = sample(f64, index.size());
  BincountAccumulator bins(small, 1'000, {.weights = f64});
  bins.add(upload(index, small), upload(weights, small));
  EXPECT_THROW(bins.add(upload(index, small), upload(sample(f64, index.size(), Spread::full), small)),
               DeviceError);
  EXPECT_TRUE(same(bins.result(), exact_bincount(index, weights, HostArray(f64, 1'000))));
}

TEST(Accumulators, AHistogramTakesSeveralAxes) {
  const std::vector<HostAxis> axes = {{sample(f32, 7'001), {-2, -0.5, 0, 1}},
                                      {sample(f32, 7'001, Spread::narrow, 5), {-1, 0, 4}}};
  HistogramAccumulator counts(queue(), {Edges(axes[0].edges), Edges(axes[1].edges)}, {.type = f32});
  const auto x = uneven_parts(axes[0].values);
  const auto y = uneven_parts(axes[1].values);
  for (std::size_t k = 0; k < x.size(); ++k) counts.add({upload(x[k]), on_host(y[k])});
  EXPECT_TRUE(same(counts.result(), exact_counts(bins_of(axes), HostArray(f32, 6))));
}

TEST(Accumulators, ABadIndexHasItsGlobalPositionAndChangesNothing) {
  HostArray index = sample_indices(i32, 3'000, 10);
  index.set(2'345, -4);
  const AnyArray good = upload(index.slice(0, 2'000));
  const AnyArray bad = upload(index.slice(2'000, 1'000));
  BincountAccumulator counts(queue(), 10);
  counts.add(good);
  EXPECT_TRUE(reports_bad_index(index, 2'345, [&] { counts.add(bad); }));
  EXPECT_EQ(counts.size(), 2'000U);
  EXPECT_TRUE(same(counts.result(), exact_counts(index.slice(0, 2'000), HostArray(i64, 10))));

  const HostArray values = sample(f32, 10);
  SumAccumulator total(queue(), f32);
  total.add(gather(upload(values), good));
  EXPECT_TRUE(reports_bad_index(index, 2'345, [&] { total.add(gather(upload(values), bad)); }));
  EXPECT_TRUE(same(HostArray(total.result()), exact_sum(gathered(values, index.slice(0, 2'000)))));
}

TEST(Accumulators, MisuseIsRefused) {
  const AnyArray ints = upload(counting(i32, 4));
  const AnyArray floats = upload(counting(f32, 5));
  SumAccumulator total(queue(), f32);
  BincountAccumulator weighted(queue(), 4, {.weights = f32});
  HistogramAccumulator counts(queue(), {Edges::even(4, 0, 1)});
  EXPECT_TRUE(refused("values", [&] { total.add(ints); }));
  EXPECT_TRUE(refused("other", [&] { total.merge(SumAccumulator(queue(), f32, f64)); }));
  EXPECT_TRUE(refused("type", [&] { SumAccumulator(queue(), f32, i32); }));
  EXPECT_TRUE(refused("out", [&] { ScanAccumulator(queue(), i32).add_into(ints, ints); }));
  EXPECT_TRUE(refused("weights", [&] { weighted.add(ints); }));
  EXPECT_TRUE(refused("weights", [&] { weighted.add(ints, floats); }));
  EXPECT_TRUE(refused("index", [&] { weighted.add(floats, floats); }));
  EXPECT_TRUE(refused("other", [&] { weighted.merge(BincountAccumulator(queue(), 5, {.weights = f32})); }));
  EXPECT_TRUE(refused("weights", [&] { counts.add({floats}, floats); }));
  EXPECT_TRUE(refused("axes", [&] { counts.add({floats, floats}); }));
  EXPECT_TRUE(refused("other", [&] { counts.merge(HistogramAccumulator(queue(), {Edges::even(4, 0, 2)})); }));
  EXPECT_THROW(BincountAccumulator(queue(), std::uint64_t{1} << 60U), DeviceError);
}

TEST(Simulated, Accumulators) {
  const HostArray index = sample_indices(i32, 300, 7);
  const HostArray terms = sample(f64, index.size(), Spread::wide);
  BincountAccumulator bins(tiny_queue(), 7, {.weights = f64});
  ScanAccumulator scanner(tiny_queue(), f64);
  for (const std::uint64_t first : {0, 150}) {
    const AnyArray part = upload(terms.slice(first, 150), tiny_queue());
    bins.add(upload(index.slice(first, 150), tiny_queue()), part);
    EXPECT_TRUE(same(scanner.add(part), exact_scan(terms).slice(first, 150)));
  }
  EXPECT_TRUE(same(bins.result(), exact_bincount(index, terms, HostArray(f64, 7))));
}

}  // namespace
}  // namespace cltally::test
