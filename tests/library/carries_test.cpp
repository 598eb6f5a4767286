// Every exact operation on values whose sums carry, cancel and tie exactly, which random bits almost never
// do.
#include <cmath>
#include <random>

#include "support/binning_oracle.hpp"
#include "support/parts.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

using Check = std::function<void(const Queue&, const HostArray&)>;

/// Whether a carry is exact depends on the values, so each spread has several seeds.
void for_each_sample(const Check& check, std::uint64_t seeds = 4) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    for (const Spread spread : carrying_spreads) {
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        SCOPED_TRACE(Type(type).name() + ", " + describe(spread) + ", seed " + std::to_string(seed));
        check(tiny_queue(), sample(type, 6007, spread, seed));
        if (tests_usual_tuning()) check(queue(), sample(type, 3 * many, spread, seed));
      }
    }
  }
}

/// Numbers that rise from 0, in runs of 1 to `longest`.
HostArray rising_keys(std::uint64_t size, std::uint64_t longest) {
  std::mt19937_64 random(longest);
  HostArray keys(i32, size);
  for (std::uint64_t i = 0, key = 0; i < size; ++key) {
    for (std::uint64_t left = 1 + random() % longest; left > 0 && i < size; --left) keys.set_bits(i++, key);
  }
  return keys;
}

TEST(Carries, FourHalvesAmongZerosComeToTwo) {
  HostArray terms(f64, 300'000);
  for (std::uint64_t k = 0; k < 4; ++k) terms.set(37'500 * k, 0.5);
  EXPECT_EQ(download(scan(queue(), upload(terms))).at(terms.size() - 1), 2);
}

// A short input may have too few chunks for their carries to add up.
TEST(Carries, LongSparseScans) {
  for (const Spread spread : {Spread::sparse, Spread::sparse_wide}) {
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
      const HostArray terms = sample(f64, 2 * many, spread, seed);
      EXPECT_TRUE(same(scan(queue(), upload(terms)), exact_scan(terms)))
          << describe(spread) << ", seed " << seed;
    }
  }
}

TEST(Carries, TheSamplesTieAndVanish) {
  for (const Scalar type : {f32, f64}) {
    const HostArray ties = sample(type, 6007, Spread::ties);
    Real sum = 0;
    int midway = 0;
    for (std::uint64_t i = 0; i < ties.size(); ++i) {
      sum += ties.at(i);
      if (sum > 1 && std::fmod(sum * two_to(format_of(type).digits), 2) == 1) ++midway;
    }
    EXPECT_GT(midway, 1000);
    EXPECT_EQ(exact_sum(sample(type, 6007, Spread::vanishing)).at(0), 0);
  }
}

TEST(Carries, Sums) {
  for_each_sample(
      [](const Queue& on, const HostArray& terms) {
        const AnyArray values = upload(terms, on);
        const HostArray total = exact_sum(terms);
        EXPECT_TRUE(same(sum(on, values), total));
        EXPECT_TRUE(same(HostArray(summarize(on, values).get().sum), total));
        EXPECT_TRUE(same(dot(on, values, upload(filled(terms.type(), terms.size(), 1), on)), total));
      },
      8);
}

TEST(Carries, Scans) {
  for_each_sample([](const Queue& on, const HostArray& terms) {
    const AnyArray values = upload(terms, on);
    EXPECT_TRUE(same(scan(on, values), exact_scan(terms)));
    EXPECT_TRUE(same(scan_into(on, values, values, {.initial = 0.5}), exact_scan(terms, {.initial = 0.5})));
  });
}

TEST(Carries, Accumulators) {
  for_each_sample([](const Queue& on, const HostArray& terms) {
    SumAccumulator total(on, terms.type());
    ScanAccumulator scanner(on, terms.type());
    BincountAccumulator bins(on, 5, {.weights = terms.type()});
    std::vector<HostArray> indices;
    std::vector<HostArray> prefixes;
    for (const HostArray& part : uneven_parts(terms)) {
      total.add(on_host(part));
      prefixes.push_back(download(scanner.add(upload(part, on))));
      bins.add(on_host(indices.emplace_back(sample_indices(i32, part.size(), 5))), on_host(part));
    }
    EXPECT_TRUE(same(HostArray(total.result()), exact_sum(terms)));
    EXPECT_TRUE(same(joined(prefixes), exact_scan(terms)));
    EXPECT_TRUE(same(bins.result(), exact_bincount(joined(indices), terms, HostArray(terms.type(), 5))));
  });
}

TEST(Carries, SegmentsAndKeys) {
  const auto check = [](const Queue& on, const HostArray& terms) {
    const AnyArray values = upload(terms, on);
    for (const std::uint64_t longest : {std::uint64_t{40}, terms.size() / 2}) {
      const HostArray keys = rising_keys(terms.size(), longest);
      std::vector<std::uint32_t> offsets = {0};
      std::vector<HostArray> prefixes;
      for (std::uint32_t end = 1; end <= terms.size(); ++end) {
        if (end < terms.size() && keys.bits(end) == keys.bits(end - 1)) continue;
        prefixes.push_back(exact_scan(terms.slice(offsets.back(), end - offsets.back())));
        offsets.push_back(end);
      }
      const HostArray totals = exact_bincount(keys, terms, HostArray(terms.type(), prefixes.size()));
      const Segments segments = Segments::by_offsets(to_device(on, offsets));
      EXPECT_TRUE(same(reduce_segments(on, values, segments), totals));
      EXPECT_TRUE(same(scan_segments(on, values, segments), joined(prefixes)));
      EXPECT_TRUE(same(reduce_by_key(on, upload(keys, on), values).kept(1), totals));
    }
  };
  for_each_sample(check, 2);
}

TEST(Carries, RowsAndColumns) {
  const auto check = [](const Queue& on, const HostArray& all) {
    for (const std::uint64_t rows : {std::uint64_t{3}, all.size() / 7}) {
      const std::uint64_t columns = all.size() / rows;
      const HostArray terms = all.slice(0, rows * columns);
      HostArray row_of(i32, terms.size());
      for (std::uint64_t i = 0; i < terms.size(); ++i) row_of.set_bits(i, i / columns);
      const HostArray column_of = counting(i32, columns).cycled(terms.size());
      EXPECT_TRUE(same(reduce_segments(on, upload(terms, on), Segments::rows(rows, columns)),
                       exact_bincount(row_of, terms, HostArray(terms.type(), rows))));
      EXPECT_TRUE(same(reduce_segments(on, upload(terms, on), Segments::columns(rows, columns)),
                       exact_bincount(column_of, terms, HostArray(terms.type(), columns))));
    }
  };
  for_each_sample(check, 2);
}

TEST(Carries, EveryStrategyForBins) {
  for_each_workload(1, [](const Workload& work) {
    const AnyArray index = work.upload(work.index);
    for (const Scalar type : some_of(float_types, {f32, f64})) {
      for (const Spread spread : carrying_spreads) {
        const HostArray weights = sample(type, index.size(), spread, work.bins);
        EXPECT_TRUE(same(bincount(work.queue, index, work.upload(weights), {.bins = work.bins}),
                         exact_bincount(work.index, weights, HostArray(type, work.bins))))
            << Type(type).name() << ", " << describe(spread);
      }
    }
  });
}

TEST(Carries, PlansMeansAndAdding) {
  const auto check = [](const Queue& on, const HostArray& weights) {
    constexpr std::uint64_t bins = 301;
    const HostArray index = sample_indices(i32, weights.size(), bins, Skew::zipf);
    const HostArray before = sample(weights.type(), bins, Spread::limb_edges);
    const Plan plan(on, upload(index, on), {.bins = bins});
    EXPECT_TRUE(same(plan.apply_into(upload(weights, on), upload(before, on), {.add = true}),
                     exact_bincount(index, weights, before)));
    EXPECT_TRUE(same(scatter(on, upload(index, on), upload(weights, on), ScatterOp::mean, {.bins = bins}),
                     exact_scatter(index, weights, ScatterOp::mean, {.bins = bins})));
  };
  for_each_sample(check, 1);
}

}  // namespace
}  // namespace cltally::test
