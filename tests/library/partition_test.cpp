#include "cltally/partition.hpp"

#include <vector>

#include "support/harness.hpp"
#include "support/structs.hpp"

namespace cltally::test {
namespace {

/// Full-sized tiles cost more programs, so the usual run tries them only on the nvidia path.
const Queue& large_queue() { return full_run() || queue().path() == Path::nvidia ? queue() : tiny_queue(); }

Expression above(Scalar type, Real limit) {
  return {"x > limit", {{"limit", numbers(type, {limit}).value(0)}}};
}

std::vector<std::uint64_t> side_of(const HostArray& values, Real limit, bool matching) {
  return positions_where(values, [=](Real x) { return (x > limit) == matching; });
}

AssertionResult splits(const Queue& on, const HostArray& values, Real limit) {
  const Partitioned sides = partition(on, upload(values, on), above(values.type().scalar(), limit));
  AssertionResult result = same(sides.matching.kept(), values.take(side_of(values, limit, true)));
  return result ? same(sides.rest.kept(), values.take(side_of(values, limit, false))) : result;
}

TEST(Partition, KeepsOrderOnBothSides) {
  for (const Scalar type : some_of(number_types, {i32})) {
    for (const Real limit : {lowest(type), 1.0L, 90.0L, largest(type)}) {
      EXPECT_TRUE(splits(large_queue(), sample(type, many), limit)) << limit;
    }
  }
}

TEST(Partition, EverySize) {
  EXPECT_TRUE(splits(tiny_queue(), HostArray(i32, 0), 0));
  for (const std::uint64_t size : edge_sizes(full_run() ? 1U << 19U : 1U << 14U)) {
    EXPECT_TRUE(splits(tiny_queue(), sample(i32, size), 0)) << size;
  }
}

TEST(Partition, ColumnsCapacitiesAndDroppedElements) {
  const HostArray table = sample(i32, 700);
  const HostArray ids = sample_indices(i32, 5003, 1000);
  const HostArray good_ids = ids.take(positions_where(ids, [](Real id) { return id < 700; }));
  const HostArray values = gathered(table, good_ids);
  const auto matching = side_of(values, 0, true);
  const auto rest = side_of(values, 0, false);

  const AnyArray id_list = upload(ids, tiny_queue());
  const GuardedOutput few(i32, 100, 16, tiny_queue());
  const GuardedOutput some(i32, 1000, 16, tiny_queue());
  const Partitioned sides = partition(
      tiny_queue(), gather(upload(table, tiny_queue()), id_list, {.out_of_range = OutOfRange::drop}),
      above(i32, 0), {.columns = {{.matching = few.view()}, {.from = id_list, .rest = some.view()}}});
  EXPECT_EQ(sides.matching.needed(), matching.size());
  EXPECT_EQ(sides.rest.needed(), rest.size());
  EXPECT_TRUE(few.holds_only(values.take(matching).slice(0, 100)));
  EXPECT_TRUE(same(sides.matching.kept(1), good_ids.take(matching).slice(0, 100)));
  EXPECT_TRUE(same(sides.rest.kept(0), values.take(rest).slice(0, 1000)));
  EXPECT_TRUE(some.holds_only(good_ids.take(rest).slice(0, 1000)));
}

TEST(Partition, SplitsStructs) {
  const std::vector<Affine> maps = sample_maps(20'011);
  std::vector<Affine> matching;
  std::vector<Affine> rest;
  for (const Affine& each : maps) (each.scale > each.shift ? matching : rest).push_back(each);
  const Partitioned sides = partition(large_queue(), to_device(large_queue(), maps), "x.scale > x.shift");
  EXPECT_EQ(sides.matching.kept<Affine>().to_vector(), matching);
  EXPECT_EQ(sides.rest.kept<Affine>().to_vector(), rest);
}

TEST(Partition, RefusesMisuse) {
  const AnyArray ints(queue(), i32, 10);
  const AnyArray out(queue(), i32, 10);
  const auto split_by = [&](const PartitionColumn& column) {
    return [&ints, column] { partition(queue(), ints, "x > 0", {.columns = {column}}); };
  };
  EXPECT_TRUE(refused("rest: it overlaps matching", split_by({.matching = out, .rest = out})));
  EXPECT_TRUE(refused("matching: it overlaps values", split_by({.matching = ints})));
  EXPECT_TRUE(refused("rest", split_by({.rest = AnyArray(queue(), f32, 10)})));
  EXPECT_TRUE(refused("from", split_by({.from = out.slice(0, 9)})));
}

TEST(Partition, ASideFeedsTheNextCallWithoutWaiting) {
  const HostArray values = sample(i32, 5003);
  const GuardedOutput few(i32, 100, 16, tiny_queue());
  const Partitioned sides = partition(tiny_queue(), upload(values, tiny_queue()), above(i32, 0),
                                      {.columns = {{.matching = few.view()}}});
  EXPECT_TRUE(same(sum(tiny_queue(), sides.matching.input()),
                   exact_sum(values.take(side_of(values, 0, true)).slice(0, 100))));
  EXPECT_TRUE(same(sum(tiny_queue(), sides.rest.input()), exact_sum(values.take(side_of(values, 0, false)))));
}

TEST(SelectPositions, FindsEveryMatch) {
  const HostArray values = sample(i32, 5003);
  const AnyArray input = upload(values, tiny_queue());
  const auto expected = side_of(values, 50, true);
  EXPECT_EQ(select_positions(tiny_queue(), input, above(i32, 50)).kept<std::uint64_t>().to_vector(),
            expected);

  const GuardedOutput out(full_run() ? i16 : u64, 10, 16, tiny_queue());
  EXPECT_EQ(select_positions(tiny_queue(), input, above(i32, 50), {.into = out.view()}).needed(),
            expected.size());
  EXPECT_TRUE(out.holds_only(counting(out.view().type().scalar(), 5003).take(expected).slice(0, 10)));
}

TEST(SelectPositions, RefusesATypeThatCannotHoldThem) {
  const AnyArray ints(queue(), i32, 129);
  EXPECT_TRUE(refused("type", [&] { select_positions(queue(), ints, "x", {.type = i8}); }));
  EXPECT_TRUE(refused("type", [&] { select_positions(queue(), ints, "x", {.type = f64}); }));
  EXPECT_TRUE(refused("type", [&] {
    select_positions(queue(), ints, "x", {.into = AnyArray(queue(), u32, 9), .type = u64});
  }));
}

TEST(Simulated, Partition) {
  for (const std::uint64_t size : {1, 131, 2053}) EXPECT_TRUE(splits(tiny_queue(), sample(i32, size), 0));
}

}  // namespace
}  // namespace cltally::test
