#include "cltally/runs.hpp"

#include <cmath>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// Full-sized tiles cost more programs, so the usual run tries them only on the nvidia path.
const Queue& large_queue() { return full_run() || queue().path() == Path::nvidia ? queue() : tiny_queue(); }

struct Runs {
  std::vector<std::uint64_t> heads;
  std::vector<Real> lengths;
};

Runs runs_of(const HostArray& values) {
  Runs runs;
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    const Real x = values.at(i);
    if (i > 0 && (x == values.at(i - 1) || (std::isnan(x) && std::isnan(values.at(i - 1))))) {
      ++runs.lengths.back();
    } else {
      runs.heads.push_back(i);
      runs.lengths.push_back(1);
    }
  }
  return runs;
}

/// Runs whose lengths go round `pattern`.
HostArray in_runs(Scalar type, std::uint64_t size, const std::vector<std::uint64_t>& pattern) {
  std::vector<std::uint64_t> picks;
  for (std::uint64_t run = 0; picks.size() < size; ++run) {
    picks.insert(picks.end(), pattern[run % pattern.size()], run % 97);
  }
  picks.resize(size);
  return sample(type, 97, Spread::wide).take(picks);
}

const std::vector<std::uint64_t> mixed{1, 1, 2, 700, 1, 31, 64, 3, 1, 1, 129};

AssertionResult encodes(const Queue& on, const AnyInput& input, const HostArray& values, Scalar type = u64) {
  const Runs runs = runs_of(values);
  const Selection found = run_length_encode(on, input, {.type = type});
  AssertionResult result = same(found.kept(0), values.take(runs.heads));
  return result ? same(found.kept(1), numbers(type, runs.lengths)) : result;
}

AssertionResult finds_runs(const Queue& on, const HostArray& values) {
  const AnyArray input = upload(values, on);
  AssertionResult result = same(unique(on, input).kept(), values.take(runs_of(values).heads));
  return result ? encodes(on, input, values) : result;
}

TEST(Runs, OfEveryTypeAndLength) {
  for (const Scalar type : some_of(number_types, {f32})) {
    for (const auto& pattern : {{1}, {2}, {1000}, {8192}, {many}, mixed}) {
      EXPECT_TRUE(finds_runs(large_queue(), in_runs(type, many, pattern))) << pattern[0];
    }
  }
}

TEST(Runs, EverySize) {
  EXPECT_TRUE(finds_runs(tiny_queue(), HostArray(f32, 0)));
  for (const std::uint64_t size : edge_sizes(full_run() ? 1U << 19U : 1U << 14U)) {
    EXPECT_TRUE(finds_runs(tiny_queue(), in_runs(f32, size, mixed))) << size;
    EXPECT_TRUE(finds_runs(tiny_queue(), filled(f32, size, 0))) << size;
  }
}

TEST(Runs, ZerosAreEqualAndSoAreNaNsButSubnormalsAreNot) {
  HostArray values = numbers(f32, {-0.0L, 0.0L, two_to(-149), two_to(-148), not_a_number, 0, infinity});
  values.set_bits(5, 0xff800001);
  const Selection runs = run_length_encode(tiny_queue(), upload(values, tiny_queue()));
  EXPECT_TRUE(same(runs.kept(0), values.take({0, 2, 3, 4, 6})));
  EXPECT_TRUE(same(runs.kept(1), numbers(u64, {2, 1, 1, 2, 1})));
}

TEST(Runs, TheLastRunThatFitsHasItsWholeLength) {
  const HostArray values = in_runs(f32, 9001, mixed);
  const Runs runs = runs_of(values);
  for (const std::uint64_t capacity : {0, 1, 3, 4, 5, 15, 37}) {
    const GuardedOutput heads(f32, 40, 16, tiny_queue());
    const GuardedOutput lengths(u64, 50, 16, tiny_queue());
    const Selection found = run_length_encode(
        tiny_queue(), upload(values, tiny_queue()),
        {.values_into = heads.view(), .lengths_into = lengths.view(), .capacity = capacity});
    EXPECT_EQ(found.needed(), runs.heads.size());
    EXPECT_TRUE(heads.holds_only(values.take(runs.heads).slice(0, capacity)));
    EXPECT_TRUE(lengths.holds_only(numbers(u64, runs.lengths).slice(0, capacity)));
  }
}

/// Stretches of equal ids whose lengths go round `pattern`. Over half of them are dropped.
AssertionResult encodes_across_gaps(std::uint64_t stretches, const std::vector<std::uint64_t>& pattern) {
  const HostArray table = numbers(i32, {0, 0, 5});
  const HostArray picks = sample_indices(i32, stretches, 7);
  std::vector<std::uint64_t> repeats;
  for (std::uint64_t k = 0; k < stretches; ++k) repeats.insert(repeats.end(), pattern[k % pattern.size()], k);
  const HostArray ids = picks.take(repeats);
  const HostArray good_ids = ids.take(positions_where(ids, [](Real id) { return id < 3; }));
  const AnyInput input =
      gather(upload(table, tiny_queue()), upload(ids, tiny_queue()), {.out_of_range = OutOfRange::drop});
  return encodes(tiny_queue(), input, gathered(table, good_ids), i32);
}

TEST(Runs, ContinueAcrossDroppedElements) {
  for (const std::uint64_t stretches : {1, 2, 3, 256, 257, 5003}) {
    EXPECT_TRUE(encodes_across_gaps(stretches, {1})) << stretches;
  }
  EXPECT_TRUE(encodes_across_gaps(300, mixed));
  EXPECT_TRUE(encodes_across_gaps(30, {140'000, 1, 300, 2}));
}

TEST(Runs, UniqueKeepsOtherColumns) {
  const HostArray keys = in_runs(f32, 5003, mixed);
  const HostArray values = sample(f64, 5003);
  const Selection firsts = unique(tiny_queue(), upload_at(1, keys, tiny_queue()),
                                  {.columns = {{}, {.from = upload(values, tiny_queue())}}});
  EXPECT_TRUE(same(firsts.kept(0), keys.take(runs_of(keys).heads)));
  EXPECT_TRUE(same(firsts.kept(1), values.take(runs_of(keys).heads)));
}

TEST(Runs, RefusesMisuse) {
  const AnyArray ints(queue(), i32, 10);
  const AnyArray out(queue(), i32, 10);
  const auto encode_with = [&](const RunLengthOptions& options) {
    return [&ints, options] { run_length_encode(queue(), ints, options); };
  };
  EXPECT_TRUE(refused("values", [&] { unique(queue(), AnyArray(queue(), Type(f32, 4), 10)); }));
  EXPECT_TRUE(refused("values_into: it overlaps values", encode_with({.values_into = ints})));
  EXPECT_TRUE(refused("values_into", encode_with({.values_into = AnyArray(queue(), f32, 10)})));
  EXPECT_TRUE(refused("lengths_into", encode_with({.values_into = out, .lengths_into = out})));
  EXPECT_TRUE(refused("capacity", encode_with({.lengths_into = out, .capacity = 11})));
  EXPECT_TRUE(refused("type", encode_with({.type = u16})));
  EXPECT_TRUE(refused("type", encode_with({.type = f32})));
  EXPECT_TRUE(
      refused("type", [] { run_length_encode(queue(), generate(1U << 31U, u8, "0"), {.type = i32}); }));
}

TEST(Simulated, Runs) {
  for (const std::uint64_t size : {1, 131, 2053}) {
    EXPECT_TRUE(finds_runs(tiny_queue(), in_runs(f32, size, mixed)));
  }
  EXPECT_TRUE(encodes_across_gaps(8, {600, 1}));
}

}  // namespace
}  // namespace cltally::test
