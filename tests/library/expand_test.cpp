#include "cltally/expand.hpp"

#include <string>
#include <vector>

#include "support/harness.hpp"
#include "support/structs.hpp"

namespace cltally::test {
namespace {

/// Full-sized tiles cost more programs, so the usual run tries them only on the nvidia path.
const Queue& large_queue() { return full_run() || queue().path() == Path::nvidia ? queue() : tiny_queue(); }

/// Element x yields x records, each of which says where it came from.
Selection expand_counts(const Queue& on, const HostArray& counts, const GuardedOutput& sources,
                        std::uint64_t capacity) {
  const Expression number = {"k + step * x", {{"step", Value(std::int64_t{3})}}};
  return expand(on, upload(counts, on), "x", {{u32, "i", sources.view()}, {i64, number}},
                {.capacity = capacity});
}

AssertionResult expands(const Queue& on, const HostArray& counts, std::uint64_t capacity) {
  std::vector<Real> sources;
  std::vector<Real> numbered;
  std::uint64_t needed = 0;
  for (std::uint64_t i = 0; i < counts.size(); ++i) {
    const auto count = static_cast<std::int64_t>(counts.at(i));
    for (std::int64_t k = 0; k < count && sources.size() < capacity; ++k) {
      sources.push_back(i);
      numbered.push_back(k + 3 * count);
    }
    needed += count > 0 ? count : 0;
  }
  const GuardedOutput out(u32, capacity + 5, 16, on);
  const Selection records = expand_counts(on, counts, out, capacity);
  if (records.needed() != needed) {
    return ::testing::AssertionFailure() << "needs " << records.needed() << ", expected " << needed;
  }
  AssertionResult result = out.holds_only(numbers(u32, sources));
  return result ? same(records.kept(1), numbers(i64, numbered)) : result;
}

TEST(Expand, KeepsOrderWhateverTheCounts) {
  EXPECT_TRUE(expands(large_queue(), sample_indices(i64, many, 4), 3 * many));
  EXPECT_TRUE(expands(large_queue(), filled(i64, many, 0), 10));
  EXPECT_TRUE(expands(large_queue(), spaced_out(numbers(i64, {many, 1, -5, 9000, 2}), many), 2 * many));
}

TEST(Expand, EverySize) {
  EXPECT_TRUE(expands(tiny_queue(), HostArray(i64, 0), 10));
  for (const std::uint64_t size : edge_sizes(full_run() ? 1U << 17U : 1U << 12U)) {
    EXPECT_TRUE(expands(tiny_queue(), sample_indices(i64, size, 4), 3 * size)) << size;
    EXPECT_TRUE(expands(tiny_queue(), numbers(i64, {0, static_cast<Real>(size), 1}), size + 1)) << size;
  }
}

TEST(Expand, StopsAtTheCapacityAndCountsOn) {
  for (const std::uint64_t capacity : {0, 1, 768, 20'000}) {
    EXPECT_TRUE(expands(tiny_queue(), sample(i64, 2003), capacity)) << capacity;
    EXPECT_TRUE(expands(tiny_queue(), filled(i64, 2003, two_to(40)), capacity)) << capacity;
  }
}

TEST(Expand, AnAbsurdTotalDoesNotWrap) {
  const GuardedOutput out(u32, 10, 16, tiny_queue());
  EXPECT_EQ(expand_counts(tiny_queue(), filled(i64, 1024, two_to(60)), out, 10).needed(), UINT64_MAX);
  EXPECT_TRUE(out.holds_only(filled(u32, 10, 0)));
}

TEST(Expand, SkipsDroppedIdsAndWritesStructs) {
  const AnyInput values =
      gather(upload(numbers(f32, {0.5, 1.5}), tiny_queue()), upload(numbers(i32, {1, 7, 0}), tiny_queue()),
             {.out_of_range = OutOfRange::drop});
  const Selection records =
      expand(tiny_queue(), values, "id + 2", {{f32, "x * k + id"}, {type_of<Affine>(), "(Affine){i, k, id}"}},
             {.capacity = 9});
  const std::vector<Affine> structs{{0, 0, 1}, {0, 1, 1}, {0, 2, 1}, {2, 0, 0}, {2, 1, 0}};
  EXPECT_EQ(records.kept<Affine>(1).to_vector(), structs);
  EXPECT_TRUE(same(records.kept(), numbers(f32, {1, 2.5, 4, 0, 0.5})));
}

TEST(Expand, QuotesABadExpression) {
  try {
    expand(tiny_queue(), AnyArray(tiny_queue(), i32, 3), "x", {{i32, "k + missing"}}, {.capacity = 9});
    FAIL() << "no CompileError";
  } catch (const CompileError& error) {
    EXPECT_NE(std::string(error.what()).find("k + missing"), std::string::npos) << error.what();
  }
}

TEST(Expand, RefusesMisuse) {
  const AnyArray ints(queue(), i32, 10);
  const AnyArray out(queue(), i32, 10);
  EXPECT_TRUE(refused("columns", [&] { expand(queue(), ints, "x", {}, {.capacity = 5}); }));
  EXPECT_TRUE(refused("capacity", [&] { expand(queue(), ints, "x", {{i32, "k"}}); }));
  EXPECT_TRUE(refused("capacity", [&] { expand(queue(), ints, "x", {{i32, "k", out}}, {.capacity = 11}); }));
  EXPECT_TRUE(refused("into", [&] { expand(queue(), ints, "x", {{f32, "k", out}}); }));
  EXPECT_TRUE(refused("into: it overlaps values", [&] { expand(queue(), ints, "x", {{i32, "k", ints}}); }));
  EXPECT_TRUE(refused("\"k\"", [&] { expand(queue(), ints, "x", {{i32, {"k", {{"k", Value(1)}}}, out}}); }));
}

TEST(Simulated, Expand) {
  for (const std::uint64_t size : {1, 131, 1027}) {
    EXPECT_TRUE(expands(tiny_queue(), sample_indices(i64, size, 4), size + 1));
  }
}

}  // namespace
}  // namespace cltally::test
