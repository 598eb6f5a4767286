// Host data goes through the device by itself, whole or in chunks.
#include "cltally/from_host.hpp"

#include <numeric>
#include <stdexcept>

#include "support/binning_oracle.hpp"
#include "support/parts.hpp"
#include "support/variables.hpp"

namespace cltally::test {
namespace {

HostInput fetched(const HostArray& values) {
  const std::size_t size = values.type().size();
  return {values.type(),
          [&values, size](std::uint64_t first, std::uint64_t count, void* destination) {
            std::memcpy(destination, values.data() + first * size, count * size);
          },
          values.size()};
}

/// The usual queue takes `many` elements whole; for the other they are several times its largest buffer.
std::vector<Queue> large_and_small() { return {queue(), masked_queue("allocation=65536")}; }

TEST(FromHost, EachOperationTakesMoreThanABufferHolds) {
  const HostArray terms = sample(f32, many, Spread::wide);
  const HostArray index = sample_indices(i32, many, 300, Skew::zipf);
  const HostAxis axis = {terms, {-1, 0, 0.001, 8}};
  for (const Queue& on : large_and_small()) {
    for (const auto as_input : {on_host, fetched}) {
      const HostInput values = as_input(terms);
      EXPECT_TRUE(same(HostArray(sum(on, values)), exact_sum(terms)));
      EXPECT_TRUE(is_found(Extreme::argmax, argmax(on, values), terms));
      EXPECT_TRUE(is_found(Extreme::argmin, argmin(on, values), terms));
      EXPECT_TRUE(same(HostArray(min(on, values).value_or(0)), extreme_of(End::low, terms)));
      EXPECT_TRUE(
          same(bincount(on, as_input(index), {.bins = 301}), exact_counts(index, HostArray(i64, 301))));
      const auto bins = static_cast<std::uint64_t>(extreme_of(End::high, index).at(0)) + 1;
      EXPECT_TRUE(
          same(bincount(on, on_host(index), values), exact_bincount(index, terms, HostArray(f32, bins))));
      EXPECT_TRUE(same(histogram(on, {values}, {Edges(axis.edges)}, {.weights = values}),
                       exact_bincount(bins_of({axis}), terms, HostArray(f32, 3))));
      const std::vector<double> ends = {static_cast<double>(extreme_of(End::low, terms).at(0)),
                                        static_cast<double>(extreme_of(End::high, terms).at(0))};
      EXPECT_EQ(edges_spanning(on, values, 1).values(), ends);
    }
  }
}

TEST(FromHost, AScanFillsMemoryOrFeedsAWriter) {
  for (const Queue& on : large_and_small()) {
    for (const Scalar type : {f64, i32}) {
      const HostArray terms = sample(type, many, Spread::wide);
      const HostArray expected = exact_scan(terms, {.initial = 5});
      HostArray filled(expected.type(), many);
      scan_into(on, on_host(terms), to_host(filled), {.initial = 5});
      EXPECT_TRUE(same(filled, expected));

      HostArray written(expected.type(), many);
      std::byte* next = written.data();
      const auto write = [&](const void* elements, std::uint64_t count) {
        next = std::copy_n(static_cast<const std::byte*>(elements), 8 * count, next);
      };
      scan_into(on, fetched(terms), {expected.type(), write, many}, {.initial = 5});
      EXPECT_TRUE(same(written, expected));

      HostArray in_place = terms;
      scan_into(on, on_host(in_place), to_host(in_place));
      EXPECT_TRUE(same(in_place, exact_scan(terms, {.type = type})));
    }
  }
}

TEST(FromHost, EveryLengthAroundTheChunksIsRight) {
  const Queue on = tuned_queue("stream_bytes=4096,stream_threads=3");
  const HostArray all = sample(i32, 6 * 1024 + 1, Spread::wide);
  for (const std::uint64_t n : {0, 1, 512, 513, 1024, 1025, 2048, 3072, 3073, 4096, 4097, 6145}) {
    const HostArray terms = all.slice(0, n);
    EXPECT_TRUE(same(HostArray(sum(on, fetched(terms))), exact_sum(terms))) << n;
    HostArray prefixes(i64, n);
    scan_into(on, fetched(terms), to_host(prefixes));
    EXPECT_TRUE(same(prefixes, exact_scan(terms))) << n;
  }
}

TEST(FromHost, LargeChunksMayLieAtAnyAddress) {
  const Queue on = tuned_queue("stream_bytes=8400000");
  const HostArray terms = sample(i32, 2'500'003, Spread::wide);
  const std::uint64_t bytes = 4 * terms.size();
  std::vector<std::byte> odd(bytes + 1);
  std::memcpy(&odd[1], terms.data(), bytes);
  scan_into(on, {i32, &odd[1], terms.size()}, {i32, &odd[1], terms.size()});
  HostArray prefixes(i32, terms.size());
  std::memcpy(prefixes.data(), &odd[1], bytes);
  EXPECT_TRUE(same(prefixes, exact_scan(terms, {.type = i32})));
}

TEST(FromHost, RowsOfWeightsStayWithTheirIndex) {
  const HostArray index = sample_indices(u8, 30'001, 50);
  const HostArray weights = sample(f32, 3 * index.size());
  EXPECT_TRUE(same(bincount(masked_queue("allocation=65536"), fetched(index), fetched(weights),
                            {.bins = 50, .columns = 3}),
                   exact_rows(index, weights, 3, HostArray(f32, 150))));
}

TEST(FromHost, VectorsAreInputsAndOutputs) {
  std::vector<std::int64_t> values(1024);
  std::iota(values.begin(), values.end(), 1);
  EXPECT_EQ(sum(queue(), values).as<std::int64_t>(), 524'800);
  scan_into(queue(), values, values);
  EXPECT_EQ(values.back(), 524'800);
}

TEST(FromHost, ALateBadIndexLeavesAnAccumulatorUnchanged) {
  const Queue small = masked_queue("allocation=65536");
  HostArray index = sample_indices(i32, many, 10);
  index.set(90'001, 10);
  index.set(99'999, 11);
  EXPECT_TRUE(reports_bad_index(index, 90'001, [&] { bincount(small, on_host(index), {.bins = 10}); }));
  const HostArray start = index.slice(0, 20'000);
  const HostArray rest = index.slice(20'000, many - 20'000);
  BincountAccumulator counts(small, 10);
  counts.add(fetched(start));
  EXPECT_TRUE(reports_bad_index(index, 90'001, [&] { counts.add(fetched(rest)); }));
  EXPECT_TRUE(same(counts.result(), exact_counts(start, HostArray(i64, 10))));
}

TEST(FromHost, WhatAReaderOrWriterThrowsReachesTheCaller) {
  const Queue on = tuned_queue("stream_bytes=4096");
  const HostArray terms = sample(i32, many);
  const HostInput failing(
      i32,
      [](std::uint64_t first, std::uint64_t count, void* destination) {
        if (first > 50'000) throw std::range_error("the disk is gone");
        std::memset(destination, 1, 4 * count);
      },
      many);
  SumAccumulator total(on, i32);
  EXPECT_THROW(total.add(failing), std::range_error);
  const HostOutput full(
      i64, [](const void*, std::uint64_t) { throw std::range_error("the disk is full"); }, many);
  EXPECT_THROW(scan_into(on, on_host(terms), full), std::range_error);
  total.add(fetched(terms));
  EXPECT_TRUE(same(HostArray(total.result()), exact_sum(terms)));
}

TEST(FromHost, MemoryDoesNotGrowWithTheInput) {
  const Queue on = tuned_queue("stream_bytes=4096");
  const auto usage_after = [&](std::uint64_t n) {
    const HostArray terms = filled(f32, n, 0.5);
    EXPECT_EQ(sum(on, fetched(terms)).as<double>(), 0.5 * static_cast<double>(n));
    return on.usage().pooled_bytes;
  };
  const std::uint64_t for_a_few_chunks = usage_after(10'240);
  EXPECT_LE(usage_after(1'024'000), 2 * for_a_few_chunks);
}

TEST(FromHost, MisuseIsRefused) {
  HostArray values = counting(i64, many);
  const Queue small = masked_queue("allocation=65536");
  EXPECT_TRUE(refused("data", [] { HostInput(f32, nullptr, 1); }));
  EXPECT_TRUE(refused("size", [&] { HostInput(i64, values.data(), std::uint64_t{1} << 60U); }));
  EXPECT_TRUE(refused("out", [&] { scan_into(small, on_host(values), {i64, values.data(), 7}); }));
  EXPECT_TRUE(refused("overlaps", [&] {
    scan_into(small, {i64, values.data(), 9}, {i64, values.data() + 8, 9});
  }));
  EXPECT_TRUE(refused("weights", [&] {
    bincount(small, on_host(values), {i64, values.data(), 7}, {.bins = 1});
  }));
}

}  // namespace
}  // namespace cltally::test
