// Bincount where it changes strategy, at its largest, and within its bound on scratch memory.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "support/workloads.hpp"

namespace cltally::test {
namespace {

TEST(Strategies, AllCountAndSumExactly) {
  for_each_workload(1, [](const Workload& work) {
    const AnyArray index = work.upload(work.index);
    EXPECT_TRUE(same(bincount(work.queue, index, {.bins = work.bins}),
                     exact_counts(work.index, HostArray(i64, work.bins))));
    for (const Scalar type : some_of(number_types, {f32, f64})) {
      const HostArray weights = sample(type, index.size(), work.spread);
      const Type total = default_total(type);
      EXPECT_TRUE(same(bincount(work.queue, index, work.upload(weights), {.bins = work.bins, .type = total}),
                       exact_bincount(work.index, weights, HostArray(total, work.bins))));
    }
  });
}

TEST(Strategies, AllAddOrLeaveTheOutputAloneAfterAnError) {
  for_each_workload(1, [](const Workload& work) {
    HostArray index = work.index;
    index.set(index.size() / 2, -1);
    index.set_bits(index.size() - 1, work.bins);
    HostArray weights = sample(f32, index.size(), work.spread);
    weights.set(5, infinity);
    weights.set(index.size() - 5, -infinity);
    const HostArray before = sample(f32, work.bins, Spread::wide, 5);
    const AnyArray out = work.upload(before);
    const auto add = [&](OutOfRange rule) {
      return bincount_into(work.queue, work.upload(index), work.upload(weights), out,
                           {.out_of_range = rule, .add = true});
    };
    EXPECT_TRUE(reports_bad_index(index, index.size() / 2, [&] { add(OutOfRange::error).wait(); }));
    EXPECT_TRUE(same(out, before));
    EXPECT_TRUE(same(add(OutOfRange::drop), exact_bincount(index, weights, before)));
  });
}

TEST(Strategies, DoublesInAsManyBinsAsTerms) {
  const Queue& q = tests_usual_tuning() ? queue() : tiny_queue();
  const std::uint64_t size = tests_usual_tuning() ? 600'011 : 3001;
  for (const Skew skew : {Skew::uniform, Skew::zipf}) {
    const HostArray index = sample_indices(i32, size, size, skew);
    const HostArray weights = sample(f64, size, Spread::full);
    const HostArray before = sample(f64, size, Spread::narrow, 5);
    EXPECT_TRUE(same(bincount_into(q, upload(index, q), upload(weights, q), upload(before, q), {.add = true}),
                     exact_bincount(index, weights, before)));
  }
}

TEST(Strategies, OneElementOutOfOrderIsNoticed) {
  constexpr std::uint64_t size = 20'011;
  constexpr std::uint64_t bins = 9001;
  const Queue& q = tiny_queue();
  const HostArray weights = sample(f32, size);
  for (const std::uint64_t position : {0U, 1U, 127U, 128U, 255U, 256U, 4096U, 20'009U, 20'010U}) {
    HostArray index = sample_indices(i32, size, bins, Skew::sorted);
    index.set(position, 5000);
    EXPECT_TRUE(same(bincount(q, upload(index, q), upload(weights, q), {.bins = bins}),
                     exact_bincount(index, weights, HostArray(f32, bins))))
        << position;
  }
}

TEST(Strategies, CountsThatShareAWordCarryIntoEachOther) {
  constexpr std::uint64_t bins = 3001;
  const Queue& q = tiny_queue();
  // Each of the three groups of a compute unit counts past 2^16 in both halves of a word, and in a lone half.
  const std::uint64_t each = q.device().compute_units * 3 * 70'000ULL;
  const auto index = generate<std::int32_t>(4 * each, "i % 4 < 2 ? i % 4 : 2997 + i % 4");
  HostArray expected(i64, bins);
  for (const std::uint64_t bin : {0, 1, 2999, 3000}) expected.set_bits(bin, each);
  EXPECT_TRUE(same(bincount(q, index, {.bins = bins}), expected));
}

TEST(Strategies, SumsThatShareAWordCarryIntoEachOther) {
  // Such bins fit a group, or two, only with shared upper words. Bins 0 and 1 share one.
  const std::vector<std::pair<const Queue*, std::uint64_t>> rooms = {
      {&tiny_queue(), 1000}, {&tiny_queue(), 2100}, {&queue(), tests_usual_tuning() ? 65'536 : 7000}};
  for (const auto& [q, bins] : rooms) {
    const Real last = static_cast<Real>(bins - 1);
    const HostArray index = numbers(i32, {0, 1, 0, 32, 33, last, 0, 0, 0, 0, 1}).cycled(3U << 17U);
    for (const std::vector<Real>& cycle :
         std::vector<std::vector<Real>>{{1.9999999},
                                        {-1.9999999},
                                        {1, -15.5, 1, 1, 15.9, -1, 0.3, 1, 1, 1, -1.7},
                                        {7.7, 1, -15.3, 0x1p-30}}) {
      const HostArray weights = numbers(f32, cycle).cycled(index.size());
      EXPECT_TRUE(same(bincount(*q, upload(index, *q), upload(weights, *q), {.bins = bins, .type = f64}),
                       exact_bincount(index, weights, HostArray(f64, bins))))
          << bins << " bins";
    }
  }
}

TEST(Strategies, ABucketRoundsItsStraysBesideItsOtherBins) {
  // There are so many buckets that each has one task.
  const Queue& q = tests_usual_tuning() ? queue() : tiny_queue();
  const std::uint64_t bins = q.device().compute_units * (tests_usual_tuning() ? 31'001ULL : 3 * 1001ULL);
  const HostArray index = sample_indices(i32, tests_usual_tuning() ? (1U << 20U) + 7 : 3 * bins, bins);
  const HostArray before = sample(f32, bins, Spread::narrow, 5);
  for (const Spread spread : {Spread::narrow, Spread::outliers}) {
    HostArray weights = sample(f32, index.size(), spread);
    weights.set(7, not_a_number);
    EXPECT_TRUE(same(bincount(q, upload(index, q), upload(weights, q), {.bins = bins}),
                     exact_bincount(index, weights, HostArray(f32, bins))));
    EXPECT_TRUE(same(bincount_into(q, upload(index, q), upload(weights, q), upload(before, q), {.add = true}),
                     exact_bincount(index, weights, before)));
  }
}

TEST(Strategies, LocalWordsWrapUnderWeightsOfOneSign) {
  const Queue& q = tests_usual_tuning() ? queue() : tiny_queue();
  const std::uint64_t size = tests_usual_tuning() ? 3U << 21U : 3U << 16U;
  for (const Scalar type : {f32, f64}) {
    for (const std::uint64_t bins : {3U, 70'001U}) {
      for (const Real sign : {1, -1}) {
        // Alternating bins leave no runs to merge. The totals are a power of two times the weight.
        const Real weight = sign * sample(type, 1, Spread::saturated).at(0);
        const std::vector<Real> hot{static_cast<Real>(bins - 1), 0, 1};
        HostArray expected(type, bins);
        for (const Real bin : hot) expected.set(static_cast<std::uint64_t>(bin), weight * size / 3);
        EXPECT_TRUE(same(bincount(q, upload(numbers(i32, hot).cycled(size), q),
                                  upload(filled(type, 1024, weight).cycled(size), q), {.bins = bins}),
                         expected))
            << bins << " bins";
      }
    }
  }
}

TEST(Strategies, TwoToThe28Bins) {
  if (queue().device().kind != DeviceKind::gpu || queue().device().memory_bytes < (std::uint64_t{16} << 30)) {
    GTEST_SKIP() << "needs a GPU with 16 GiB";
  }
  constexpr std::uint64_t bins = 1U << 28U;
  HostArray index = sample_indices(i32, (1U << 20U) + 3, bins, Skew::zipf);
  index.set_bits(7, bins - 1);
  for (const Spread spread : {Spread::narrow, Spread::full}) {
    const HostArray weights = sample(f32, index.size(), spread);
    EXPECT_TRUE(same(bincount(queue(), upload(index), upload(weights), {.bins = bins}),
                     exact_bincount(index, weights, HostArray(f32, bins))));
  }
  EXPECT_TRUE(
      same(bincount(queue(), upload(index), {.type = i32}), exact_counts(index, HostArray(i32, bins))));
  queue().trim();
}

TEST(Strategies, BinsBeyondTheDevicesMemoryAreRefused) {
  try {
    bincount(queue(), upload(counting(i32, 4)), {.bins = std::uint64_t{1} << 40});
    ADD_FAILURE() << "no DeviceError";
  } catch (const DeviceError& error) {
    EXPECT_NE(std::string(error.what()).find("1099511627776 bins"), std::string::npos) << error.what();
  }
}

TEST(Strategies, ScratchIsLinearInInputAndBinsWhateverTheWeights) {
  if (std::getenv("CLTALLY_TUNING") != nullptr) GTEST_SKIP() << "only the usual tuning promises this";
  const std::uint64_t large = tests_usual_tuning() ? 1U << 24U : 1U << 20U;
  for (const std::uint64_t size : {many, large}) {
    for (const std::uint64_t bins : {256U, 70'001U, 1U << 22U}) {
      const AnyArray index = upload(sample_indices(i32, many, bins).cycled(size));
      for (const Scalar type : {f32, f64}) {
        const std::uint64_t input_bytes = size * (4 + Type(type).size());
        const std::uint64_t bound =
            std::max<std::uint64_t>(64U << 20U, input_bytes * 5 / 2 + 20 * bins) + (1U << 20U);
        for (const Spread spread : {Spread::narrow, Spread::full}) {
          const AnyArray weights = upload(sample(type, many, spread).cycled(size));
          queue().trim();
          bincount(queue(), index, weights, {.bins = bins}).wait();
          EXPECT_LE(queue().usage().peak_scratch_bytes, bound)
              << size << " " << describe(spread) << " " << Type(type).name() << " into " << bins << " bins";
        }
      }
    }
  }
  queue().trim();
}

}  // namespace
}  // namespace cltally::test
