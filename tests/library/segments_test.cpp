// Reduce and scan by offsets, along an axis and by keys.
#include "cltally/segments.hpp"

#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/structs.hpp"

namespace cltally::test {
namespace {

using Lengths = std::vector<std::uint64_t>;
/// The positions of each segment's elements.
using Members = std::vector<std::vector<std::uint64_t>>;

/// Segments of 1, of 1,000, of all, and a mixture with crowds of empty ones.
std::vector<Lengths> length_patterns(std::uint64_t size) {
  std::mt19937_64 random(size);
  Lengths mixed(3, 0);
  for (std::uint64_t left = size; left > 0; left -= mixed.back()) {
    if (random() % 16 == 0) mixed.resize(mixed.size() + random() % (size / 8 + 1), 0);
    mixed.push_back(std::min(left, random() % (1 + (size >> (2 + random() % 14))) + random() % 2));
  }
  mixed.resize(mixed.size() + 700, 0);
  Lengths thousands(size / 1000, 1000);
  thousands.push_back(size % 1000);
  return {Lengths(size, 1), thousands, {size}, mixed};
}

Members members_of(const Lengths& lengths) {
  Members members;
  std::uint64_t next = 0;
  for (const std::uint64_t length : lengths) {
    members.emplace_back(length);
    for (std::uint64_t& position : members.back()) position = next++;
  }
  return members;
}

Members members_of_columns(std::uint64_t rows, std::uint64_t columns) {
  Members members(columns);
  for (std::uint64_t i = 0; i < rows * columns; ++i) members[i % columns].push_back(i);
  return members;
}

Segments by_lengths(const Queue& on, const Lengths& lengths) {
  std::vector<std::int32_t> offsets = {0};
  for (const std::uint64_t length : lengths)
    offsets.push_back(offsets.back() + static_cast<std::int32_t>(length));
  return Segments::by_offsets(to_device(on, offsets));
}

struct Sums {
  HostArray totals;
  HostArray prefixes;
};

Sums sums_of(const HostArray& terms, const Members& members, bool exclusive) {
  const Type type = default_total(terms.type());
  const unsigned lanes = type.lanes();
  Sums sums = {{type, members.size()}, {type, terms.size()}};
  ExactSum sum;
  for (std::uint64_t cell = 0; cell < sums.totals.cells(); ++cell) {
    sum.clear();
    for (const std::uint64_t position : members[cell / lanes]) {
      const std::uint64_t at = position * lanes + cell % lanes;
      if (exclusive) sum.store(sums.prefixes, at);
      sum.add(terms.at(at));
      if (!exclusive) sum.store(sums.prefixes, at);
    }
    sum.store(sums.totals, cell);
  }
  return sums;
}

void expect_sums(const Queue& on, const HostArray& terms, const Segments& segments, const Members& members) {
  const bool exclusive = members.size() % 2 == 0;
  const Sums expected = sums_of(terms, members, exclusive);
  const AnyArray values = upload(terms, on);
  const GuardedOutput totals(expected.totals.type(), members.size(), 16, on);
  reduce_segments_into(on, values, segments, totals.view()).wait();
  EXPECT_TRUE(totals.holds_only(expected.totals));
  const bool in_place = terms.type() == expected.prefixes.type();
  EXPECT_TRUE(same(in_place ? scan_segments_into(on, values, segments, values, {.exclusive = exclusive})
                            : scan_segments(on, values, segments, {.exclusive = exclusive}),
                   expected.prefixes));
}

void expect_sums_by_offsets(const Queue& on, const HostArray& terms) {
  for (const Lengths& lengths : length_patterns(terms.size())) {
    SCOPED_TRACE(std::to_string(terms.size()) + " in " + std::to_string(lengths.size()));
    expect_sums(on, terms, by_lengths(on, lengths), members_of(lengths));
  }
}

/// Several runs end in most blocks of a few dozen elements. Some blocks have none, and some only runs of 1.
Lengths short_runs(std::uint64_t size) {
  std::mt19937_64 random(size);
  Lengths lengths;
  for (std::uint64_t left = size; left > 0; left -= lengths.back()) {
    const bool is_single = lengths.size() % 100 >= 30;
    lengths.push_back(is_single ? 1 : std::min(left, 1 + random() % (std::uint64_t{1} << random() % 8)));
  }
  return lengths;
}

void expect_sums_by_keys(const Queue& on, const HostArray& terms) {
  std::vector<Lengths> patterns = length_patterns(terms.size());
  patterns.push_back(short_runs(terms.size()));
  for (Lengths& lengths : patterns) {
    std::erase(lengths, 0);
    SCOPED_TRACE(std::to_string(terms.size()) + " in " + std::to_string(lengths.size()));
    const HostArray run_keys = numbers(i32, {0, -4, 9}).cycled(lengths.size());
    std::vector<std::uint64_t> runs;
    for (std::uint64_t run = 0; run < lengths.size(); ++run) runs.resize(runs.size() + lengths[run], run);
    const AnyArray keys = upload(run_keys.take(runs), on);
    const Sums expected = sums_of(terms, members_of(lengths), false);
    const Selection reduced = reduce_by_key(on, keys, upload(terms, on));
    EXPECT_TRUE(same(reduced.kept(0), run_keys));
    EXPECT_TRUE(same(reduced.kept(1), expected.totals));
    EXPECT_TRUE(same(scan_by_key(on, keys, upload(terms, on)), expected.prefixes));
    EXPECT_TRUE(same(scan_by_key(on, keys, upload(terms, on), {.exclusive = true}),
                     sums_of(terms, members_of(lengths), true).prefixes));
  }
}

void expect_sums_of_columns(const Queue& on, Type type, Spread spread, std::uint64_t rows,
                            std::uint64_t columns) {
  SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(columns));
  expect_sums(on, sample(type, rows * columns, spread), Segments::columns(rows, columns),
              members_of_columns(rows, columns));
}

TEST(Segments, FloatSumsByOffsetsAreExact) {
  for (const Scalar type : some_of(number_types, {f32})) {
    for (const Spread spread : spreads) expect_sums_by_offsets(tiny_queue(), sample(type, 20'011, spread));
    for (const std::uint64_t size : {0, 1, 128, 129, 1024})
      expect_sums_by_offsets(tiny_queue(), sample(type, size));
  }
  for (const Scalar type : some_of(float_types, {f32})) {
    for (const HostArray& terms : hard_sums(type))
      expect_sums_by_offsets(tiny_queue(), spaced_out(terms, 3000));
  }
}

// With the usual tuning, a device with fast doubles tries pairs of them first.
TEST(Segments, FloatSumsThatAreNotInPlace) {
  for (const Scalar type : {f32, f64}) {
    for (const Spread spread : spreads) expect_sums_by_keys(queue(), sample(type, 9001, spread));
    for (const HostArray& terms : hard_sums(type)) expect_sums_by_keys(queue(), spaced_out(terms, 2100));
  }
  const HostArray doubles = sample(f64, 5003, Spread::wide);
  EXPECT_TRUE(same(scan_segments<float>(queue(), upload(doubles), Segments::rows(1, 5003)),
                   exact_scan(doubles, {.type = f32})));
}

TEST(Segments, SumsByKeys) {
  for (const Scalar type : some_of(number_types, {i32})) {
    for (const std::uint64_t size : {0, 1, 256, 257, 100'003})
      expect_sums_by_keys(tiny_queue(), sample(type, size, Spread::full));
  }
}

TEST(Segments, FloatSumsByKeysAreExact) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    for (const Spread spread : spreads) expect_sums_by_keys(tiny_queue(), sample(type, 5003, spread));
    expect_sums_by_keys(tiny_queue(), numbers(type, {-0.0L, 0, -0.0L}).cycled(2000));
    // The smallest term falls further and further below terms that carry as much as any can.
    for (int gap = 25; gap < 42 && type != f16; ++gap) {
      HostArray terms = sample(type, 2000, Spread::saturated);
      for (std::uint64_t i = 7; i < terms.size(); i += 32) terms.set(i, std::ldexp(-terms.at(i), -gap));
      expect_sums_by_keys(tiny_queue(), terms);
    }
  }
}

TEST(Segments, LongInputsWithTheUsualTuning) {
  if (!full_run()) GTEST_SKIP() << "only in a full run";
  for (const Scalar type : {i32, f32, f64}) {
    expect_sums_by_offsets(queue(), sample(type, 300'007));
    expect_sums_by_keys(queue(), sample(type, 300'007));
    expect_sums_of_columns(queue(), type, Spread::narrow, 1001, 299);
  }
  expect_sums_by_offsets(queue(), sample({i16, 2}, many));
}

TEST(Segments, SumsOfColumns) {
  for (const Scalar type : some_of(number_types, {i32})) {
    for (const Spread spread : {Spread::narrow, Spread::cancelling}) {
      for (const auto& [rows, columns] : {std::pair{0, 3}, {1, 500}, {5003, 3}, {301, 67}}) {
        expect_sums_of_columns(tiny_queue(), type, spread, rows, columns);
      }
    }
  }
}

TEST(Segments, ExtremesOfRows) {
  for (const Scalar type : some_of(number_types, {f32})) {
    for (const End end : {End::low, End::high}) {
      const SegmentReduceOptions options = {.op = end == End::low ? Reduction::min : Reduction::max};
      HostArray values = sample(type, 6000, Spread::full);
      if (values.type().is_float()) {
        for (const std::uint64_t cell : {0, 1, 2}) values.set(cell, cell == 1 ? -0.0L : 0.0L);
        values.set(4000, not_a_number);
      }
      for (const std::uint64_t columns : {1, 3, 1500}) {
        HostArray expected(type, values.size() / columns);
        for (std::uint64_t row = 0; row < expected.size(); ++row) {
          expected.set(row, extreme_of(end, values.slice(row * columns, columns)).at(0));
        }
        const Segments rows = Segments::rows(expected.size(), columns);
        EXPECT_TRUE(
            same(reduce_segments(tiny_queue(), upload(values, tiny_queue()), rows, options), expected));
      }
      const Real limit = end == End::low ? largest(type) : lowest(type);
      EXPECT_TRUE(
          same(reduce_segments(tiny_queue(), AnyArray(tiny_queue(), type, 0), Segments::rows(5, 0), options),
               filled(type, 5, values.type().is_float() ? not_a_number : limit)));
    }
  }
}

TEST(Segments, KeepOperandOrder) {
  const std::vector<Affine> maps = sample_maps(many);
  for (const Lengths& lengths : length_patterns(many)) {
    std::vector<Affine> expected;
    for (const auto& positions : members_of(lengths)) {
      expected.push_back({1, 0, 0});
      for (const std::uint64_t i : positions) expected.back() = then(expected.back(), maps[i]);
    }
    EXPECT_TRUE(reduce_segments<Affine>(queue(), to_device(queue(), maps), by_lengths(queue(), lengths),
                                        {.op = composition()})
                    .to_vector() == expected);
  }
}

TEST(Segments, BadOffsetsAreReported) {
  const AnyArray values = upload(sample(f32, 1000), tiny_queue());
  const std::vector<std::pair<std::vector<Real>, std::uint64_t>> cases = {{{1, 1000}, 0},
                                                                          {{0, 500, 400, 1000}, 2},
                                                                          {{0, -1, 1000}, 1},
                                                                          {{0, 2e9, 5, 1000}, 1},
                                                                          {{0, 10, 999}, 2}};
  for (const auto& [cells, position] : cases) {
    const HostArray offsets = numbers(i32, cells);
    const Segments segments = Segments::by_offsets(upload(offsets, tiny_queue()));
    EXPECT_TRUE(reports_bad_index(offsets, position,
                                  [&] { reduce_segments(tiny_queue(), values, segments).wait(); }));
  }
}

// So many that a GPU's tiles check them.
TEST(Segments, OneOddOffsetAmongMany) {
  constexpr std::uint64_t size = 2000;
  const HostArray terms = sample(f32, size);
  const AnyArray values = upload(terms, tiny_queue());
  const auto sums = [&](const HostArray& offsets) {
    return reduce_segments(tiny_queue(), values, Segments::by_offsets(upload(offsets, tiny_queue())));
  };
  for (const std::uint64_t position : {0, 1, 255, 256, 257, 1000, 1999, 2000}) {
    for (const std::uint64_t bad : {0x7fffffffU, 0xffffffffU}) {
      HostArray offsets = counting(i32, size + 1);
      offsets.set_bits(position, bad);
      EXPECT_TRUE(reports_bad_index(offsets, position, [&] { sums(offsets).wait(); })) << position;
    }
    for (const std::uint64_t empties : {0, 1, 700}) {
      std::vector<Real> offsets = {0};
      std::vector<Real> expected;
      for (std::uint64_t k = 0; k <= size; ++k) {
        offsets.insert(offsets.end(), k == position ? empties : 0, k);
        expected.insert(expected.end(), k == position ? empties : 0, 0);
        if (k == size) break;
        offsets.push_back(k + 1);
        expected.push_back(terms.at(k) + 0);
      }
      EXPECT_TRUE(same(sums(numbers(i32, offsets)), numbers(f32, expected))) << position << ", " << empties;
    }
  }
}

TEST(ByKey, CasesThatOtherLibrariesGotWrong) {
  const Queue& on = tiny_queue();
  const Selection run = reduce_by_key(on, upload(filled(i32, 129, 7), on), upload(filled(i32, 129, 1), on));
  EXPECT_TRUE(same(run.kept(1), numbers(i64, {129})));
  const Selection zeros =
      reduce_by_key(on, upload(filled(i32, 3, 0), on), upload(numbers(i32, {1, 2, 3}), on));
  EXPECT_TRUE(same(zeros.kept(0), numbers(i32, {0})));
  EXPECT_TRUE(same(zeros.kept(1), numbers(i64, {6})));
  EXPECT_TRUE(same(scan_by_key(on, upload(numbers(i32, {9, 0, 0, 1}), on).slice(1, 3),
                               upload(numbers(i32, {100, 1, 2, 3}), on).slice(1, 3)),
                   numbers(i64, {1, 3, 3})));
}

TEST(ByKey, WritesNothingBeyondTheCapacity) {
  const Queue& on = tiny_queue();
  const GuardedOutput keys(i32, 20, 16, on);
  const GuardedOutput totals(i64, 20, 16, on);
  const AnyArray both = upload(counting(i32, many), on);
  const Selection runs =
      reduce_by_key(on, both, both, {.keys_into = keys.view(), .totals_into = totals.view(), .capacity = 10});
  EXPECT_EQ(runs.needed(), many);
  EXPECT_TRUE(keys.holds_only(counting(i32, 10)));
  EXPECT_TRUE(totals.holds_only(counting(i64, 10)));
}

TEST(ByKey, FloatKeysAndAbsentOnes) {
  HostArray keys = numbers(f32, {-0.0L, 0, not_a_number, not_a_number, 5, 2, 2, 2});
  keys.set_bits(3, 0xffc00001);
  const AnyInput present = take(filter(upload(keys), "x != 5"), upload(numbers(i32, {7})));
  const Selection runs = reduce_by_key(queue(), present, upload(counting(f64, 8, 1)));
  EXPECT_TRUE(same(runs.kept(0), numbers(f32, {0, not_a_number, 2})));
  EXPECT_TRUE(same(runs.kept(1), numbers(f64, {3, 7, 13})));
}

TEST(ByKey, AbsentKeysEndRunsInEveryChunk) {
  const Queue& on = tiny_queue();
  const AnyInput keys = filter(upload(numbers(i32, {1, 1, 5, 5, 1, 2, 2}).cycled(7000), on), "x != 5");
  const AnyArray ones = upload(filled(i32, 7000, 1), on);
  EXPECT_TRUE(same(reduce_by_key(on, keys, ones).kept(1), numbers(i64, {2, 1, 2}).cycled(3000)));
  EXPECT_TRUE(same(scan_by_key(on, keys, ones), numbers(i64, {1, 2, 0, 0, 1, 1, 2}).cycled(7000)));
}

TEST(Segments, RefuseMisuse) {
  const AnyArray six = upload(counting(i64, 6));
  const AnyArray other = upload(counting(i64, 6));
  EXPECT_TRUE(refused("offsets", [&] { (void)Segments::by_offsets(upload(counting(f32, 2))); }));
  EXPECT_TRUE(refused("offsets", [&] { (void)Segments::by_offsets(six.slice(0, 0)); }));
  EXPECT_TRUE(
      refused("offsets", [&] { reduce_segments(queue(), six, Segments::by_offsets(six.slice(0, 1))); }));
  EXPECT_TRUE(refused("shape", [&] { (void)Segments::rows(UINT64_MAX / 2, 4); }));
  EXPECT_TRUE(refused("segments", [&] { reduce_segments(queue(), six, Segments::rows(2, 2)); }));
  EXPECT_TRUE(refused("out", [&] { reduce_segments_into(queue(), six, Segments::rows(6, 1), six); }));
  EXPECT_TRUE(refused("out", [&] { reduce_segments_into(queue(), six, Segments::rows(2, 3), other); }));
  EXPECT_TRUE(refused("type", [&] {
    scan_segments(queue(), six, Segments::rows(2, 3), {.op = Reduction::max, .type = f32});
  }));
  EXPECT_TRUE(refused("keys", [&] { scan_by_key(queue(), six.slice(0, 5), other); }));
  EXPECT_TRUE(refused("overlaps keys", [&] { scan_by_key_into(queue(), six, other, six); }));
  EXPECT_TRUE(refused("keys_into", [&] { reduce_by_key(queue(), six, six, {.keys_into = six}); }));
  EXPECT_TRUE(
      refused("capacity", [&] { reduce_by_key(queue(), six, six, {.totals_into = other, .capacity = 7}); }));
}

TEST(Simulated, Segments) {
  for (const Spread spread : {Spread::narrow, Spread::full})
    expect_sums_by_offsets(tiny_queue(), sample(f32, 531, spread));
  for (const Scalar type : {i32, f32}) expect_sums_by_keys(tiny_queue(), sample(type, 531));
  expect_sums_of_columns(tiny_queue(), i32, Spread::full, 131, 5);
}

}  // namespace
}  // namespace cltally::test
