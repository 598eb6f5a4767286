#include <algorithm>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// With the limit as an argument, one compiled kernel serves every share of matches.
Expression above(Scalar type, Real limit) {
  return {"x > limit", {{"limit", numbers(type, {limit}).value(0)}}};
}

HostArray kept_above(const HostArray& values, Real limit) {
  return values.take(positions_where(values, [limit](Real x) { return x > limit; }));
}

TEST(Select, EveryType) {
  for (const Scalar type : some_of(number_types, {u8, i32, f16, f64})) {
    const HostArray values = sample(type, many, Spread::wide);
    const Selection selection = select(queue(), upload(values), above(type, 1));
    EXPECT_TRUE(same(selection.kept(), kept_above(values, 1)));
    EXPECT_EQ(selection.needed(), selection.count());
    EXPECT_EQ(selection.capacity(), many);
  }
}

TEST(Select, KeepsOrderAtAnyShareOfMatches) {
  for (const HostArray& values : {sample(i32, many), counting(i32, many, -50'000)}) {
    for (const Real limit : {-60'000, -100, -50, 0, 90, 99, 50'001, 60'000}) {
      const GuardedOutput out(i32, many);
      select(queue(), upload(values), above(i32, limit), {.columns = {{.into = out.view()}}});
      EXPECT_TRUE(out.holds_only(kept_above(values, limit))) << "above " << limit;
    }
  }
}

TEST(Select, CopiesBitsUnchanged) {
  for (const Scalar type : some_of(float_types, {f16})) {
    // Every half, or as many patterns of a wider type: subnormals, -0 and signalling NaN among them.
    HostArray values(type, 1 << 16);
    for (std::uint64_t i = 0; i < values.size(); ++i) values.set_bits(i, i << (8 * Type(type).size() - 16));
    EXPECT_TRUE(same(select(queue(), upload(values), "true").kept(), values));
  }
}

TEST(Select, StopsAtTheCapacityAndReportsWhatWasNeeded) {
  const HostArray values = counting(i32, 100'000, 1);
  const Selection selection = select(queue(), upload(values), above(i32, 0), {.capacity = 10});
  EXPECT_EQ(selection.needed(), 100'000U);
  EXPECT_EQ(selection.count(), 10U);
  EXPECT_EQ(selection.capacity(), 10U);
  EXPECT_TRUE(same(selection.kept<std::int32_t>(), values.slice(0, 10)));
}

TEST(Select, WritesNothingBeyondAnyCapacity) {
  const HostArray values = sample(i32, many);
  const AnyArray array = upload(values);
  const HostArray matches = kept_above(values, 0);
  std::vector<std::uint64_t> capacities = edge_sizes(1 << 15);
  capacities.insert(capacities.end(), {0, matches.size() - 1, matches.size(), matches.size() + 1});
  for (const std::uint64_t capacity : capacities) {
    SCOPED_TRACE("capacity " + std::to_string(capacity));
    const HostArray expected = matches.slice(0, std::min(capacity, matches.size()));
    const GuardedOutput just_enough(i32, capacity);
    const GuardedOutput roomy(i32, many);
    const Selection by_size =
        select(queue(), array, above(i32, 0), {.columns = {{.into = just_enough.view()}}});
    const Selection by_option =
        select(queue(), array, above(i32, 0), {.columns = {{.into = roomy.view()}}, .capacity = capacity});
    ASSERT_EQ(by_size.needed(), matches.size());
    ASSERT_EQ(by_option.needed(), matches.size());
    ASSERT_TRUE(just_enough.holds_only(expected));
    ASSERT_TRUE(roomy.holds_only(expected));
  }
}

TEST(Select, FillsParallelColumnsOfDifferentTypes) {
  const HostArray values = sample(i32, many);
  const HostArray bytes = sample(u8, many, Spread::full, 2);
  const HostArray points = sample({f32, 4}, many, Spread::full, 3);
  auto positions = positions_where(values, [](Real x) { return x > 0; });
  const GuardedOutput kept_bytes(u8, 30'001, 1);
  const GuardedOutput kept_points({f32, 4}, 40'000);

  const Selection selection = select(queue(), upload(values), above(i32, 0),
                                     {.columns = {{},
                                                  {.from = upload_at(5, bytes), .into = kept_bytes.view()},
                                                  {.from = upload(points), .into = kept_points.view()},
                                                  {.from = generate(many, u64, "i")}}});

  EXPECT_EQ(selection.needed(), positions.size());
  EXPECT_EQ(selection.capacity(), 30'001U);
  positions.resize(30'001);
  EXPECT_TRUE(same(selection.kept(0), values.take(positions)));
  EXPECT_TRUE(kept_bytes.holds_only(bytes.take(positions)));
  EXPECT_TRUE(kept_points.holds_only(points.take(positions)));
  EXPECT_TRUE(same(selection.kept(3), counting(u64, many).take(positions)));
}

TEST(Select, ThePredicateSeesPositionsAndBuffers) {
  // Any value but zero is true, also one that is negative or has no low bits.
  const HostArray values = sample(i32, many);
  const HostArray flags = numbers(i64, {0, -1, 0, 0, 2, two_to(40), 0}).cycled(many);
  const Expression flagged("flags[i]", {{"flags", upload_at(3, flags)}});
  EXPECT_TRUE(same(select(queue(), upload_at(1, values), flagged).kept(),
                   values.take(positions_where(flags, [](Real flag) { return flag != 0; }))));
}

TEST(Select, OfNothingIsEmpty) {
  const Selection selection = select(queue(), AnyArray(queue(), i32, 0), above(i32, 0));
  EXPECT_EQ(selection.needed(), 0U);
  EXPECT_TRUE(same(selection.kept(), HostArray(i32, 0)));
}

TEST(ArgmaxAndSelect, TheHighestNeedNeitherMatchNorFit) {
  HostArray values = sample(f32, many);
  values.set(70'000, 50);
  values.set(90'000, 50);
  const HostArray negatives = values.take(positions_where(values, [](Real x) { return x < 0; }));
  for (const std::uint64_t capacity : {std::uint64_t{0}, std::uint64_t{10}, negatives.size()}) {
    const auto both = argmax_and_select(queue(), upload(values), f32, "x", "x < 0", {.capacity = capacity});
    EXPECT_TRUE(is_extreme(End::high, both.highest, values));
    EXPECT_EQ(both.selection.needed(), negatives.size());
    EXPECT_TRUE(same(both.selection.kept(), negatives.slice(0, capacity)));
  }
}

TEST(ArgmaxAndSelect, FollowsTheRulesOfArgmax) {
  for (const HostArray& values : {filled(f32, many, -infinity), numbers(f32, {-1, -0.0L, 0}).cycled(many),
                                  spaced_out(numbers(f32, {infinity, not_a_number, not_a_number}), many)}) {
    const auto both = argmax_and_select(queue(), upload(values), f32, "x", "x < 0");
    EXPECT_TRUE(is_extreme(End::high, both.highest, values));
  }
  const auto none = argmax_and_select(queue(), AnyArray(queue(), f32, 0), f32, "x", "x < 0");
  EXPECT_FALSE(none.highest.get());
  EXPECT_EQ(none.selection.needed(), 0U);
}

}  // namespace
}  // namespace cltally::test
