// Bin indices and gathered ids: any integer type, either base, and never a wrap.
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t range = 100;

/// Just outside the range, at the type's ends, and in range only if high bits were lost.
std::vector<Real> bad_indices(Scalar type, int base) {
  std::vector<Real> bad;
  for (const Real each : {Real{-1} + base, Real{range} + base, lowest(type), largest(type), Real{-128},
                          two_to(8) + 1, two_to(16) + 1, two_to(32) + 1, 1 - two_to(32), two_to(63) + 1}) {
    const bool fits = each >= lowest(type) && each <= largest(type);
    if (fits && (each < base || each >= Real{range} + base)) bad.push_back(each);
  }
  return bad;
}

/// Bad from `first` on, here and there, with a different bad value last.
HostArray spoiled(HostArray index, std::uint64_t first, Real bad) {
  index.set(index.size() - 1, 120);
  for (std::uint64_t i = first; i < index.size(); i += 1021) index.set(i, bad);
  return index;
}

TEST(BinIndex, EveryTypeAndBase) {
  for (const Scalar type : integer_types) {
    for (const int base : {0, 1}) {
      SCOPED_TRACE(Type(type).name() + ", base " + std::to_string(base));
      const BincountOptions strict{.bins = range, .base = base};
      const HostArray good = sample_indices(type, 20'011, range, Skew::uniform, base);
      EXPECT_TRUE(
          same(bincount(queue(), upload(good), strict), exact_counts(good, HostArray(i64, range), base)));
      for (const Real bad : bad_indices(type, base)) {
        const HostArray index = spoiled(good, 7777, bad);
        EXPECT_TRUE(reports_bad_index(index, 7777, [&] { bincount(queue(), upload(index), strict).wait(); }));
      }
    }
  }
}

TEST(BinIndex, NarrowTypesReachTheirLastValueAndNoFurther) {
  const HostArray index = numbers(u8, {255, 0, 255});
  EXPECT_TRUE(
      same(bincount(queue(), upload(index), {.bins = 300}), exact_counts(index, HostArray(i64, 300))));
  // Taken as unsigned, or less the base in their own type, these would land in a bin.
  EXPECT_TRUE(reports_bad_index(index, 1,
                                [&] { bincount(queue(), upload(index), {.bins = 300, .base = 1}).wait(); }));
  const HostArray negative = numbers(i8, {127, -1});
  EXPECT_TRUE(
      reports_bad_index(negative, 1, [&] { bincount(queue(), upload(negative), {.bins = 300}).wait(); }));
}

TEST(BinIndex, TheFirstBadPositionIsNamedWhereverItIs) {
  const AnyArray weights = upload(sample(f32, many));
  for (const std::uint64_t bins : {range, std::uint64_t{70'001}}) {
    const HostArray good = sample_indices(i32, many, bins);
    for (const std::uint64_t first : {0U, 1U, 255U, 4096U, 50'001U, 100'002U}) {
      const HostArray index = spoiled(good, first, -5);
      EXPECT_TRUE(reports_bad_index(
          index, first, [&] { bincount(queue(), upload_at(3, index), weights, {.bins = bins}).wait(); }));
    }
    // An error must not linger in scratch memory.
    EXPECT_TRUE(same(bincount(queue(), upload(good), weights, {.bins = bins}),
                     exact_bincount(good, download(weights), HostArray(f32, bins))));
  }
}

TEST(BinIndex, NegativeIsAnErrorAlsoWhenTheBinsAreNotGiven) {
  for (const HostArray& index : {numbers(i32, {-3, 2}), numbers(i32, {-3, -2})}) {
    EXPECT_TRUE(reports_bad_index(index, 0, [&] { bincount(queue(), upload(index)).wait(); }));
  }
}

TEST(BinIndex, DroppedOnRequest) {
  const BincountOptions ten{.bins = 10, .out_of_range = OutOfRange::drop};
  EXPECT_TRUE(same(bincount(queue(), upload(numbers(i32, {0, 1, 2, 3, 4, -1, -1, -1, -1, -1})), ten),
                   numbers(i64, {1, 1, 1, 1, 1, 0, 0, 0, 0, 0})));

  for (const Scalar type : some_of(integer_types, {i32})) {
    for (const int base : {0, 1}) {
      for (const Real bad : bad_indices(type, base)) {
        const HostArray index = spoiled(sample_indices(type, 20'011, range, Skew::uniform, base), 5, bad);
        HostArray weights = sample(f32, index.size());
        weights.set(5, not_a_number);
        const GuardedOutput out(f32, range);
        const BincountOptions dropping{.base = base, .out_of_range = OutOfRange::drop};
        bincount_into(queue(), upload(index), upload(weights), out.view(), dropping).wait();
        EXPECT_TRUE(out.holds_only(exact_bincount(index, weights, HostArray(f32, range), base))) << bad;
      }
    }
  }
}

TEST(BinIndex, AnOutputBeingAddedToSurvivesAnError) {
  for (const std::uint64_t bins : {range, std::uint64_t{70'001}}) {
    const HostArray index = spoiled(sample_indices(i32, many, bins), many - 1, -1);
    const auto expect_unchanged = [&](const HostArray& before, const auto& add_to) {
      const AnyArray out = upload(before);
      EXPECT_TRUE(reports_bad_index(index, many - 1, [&] { add_to(out).wait(); }));
      EXPECT_TRUE(same(out, before));
    };
    expect_unchanged(sample(i64, bins), [&](const AnyArray& out) {
      return bincount_into(queue(), upload(index), out, {.add = true});
    });
    for (const Spread spread : {Spread::narrow, Spread::full}) {
      expect_unchanged(sample(f32, bins), [&](const AnyArray& out) {
        return bincount_into(queue(), upload(index), upload(sample(f32, many, spread)), out, {.add = true});
      });
    }
  }
}

TEST(BinIndex, AnErrorReachesLaterResults) {
  const HostArray index = numbers(i32, {0, 1, 9});
  const AnyArray counts = bincount(queue(), upload(index), {.bins = 2});
  const Future<Value> total = sum(queue(), counts);
  EXPECT_TRUE(reports_bad_index(index, 2, [&] { (void)total.get(); }));
  EXPECT_TRUE(reports_bad_index(index, 2, [&] { total.wait(); }));
  EXPECT_TRUE(reports_bad_index(index, 2, [&] { (void)download(counts.slice(0, 1)); }));
}

TEST(GatheredId, EveryTypeAndBase) {
  const HostArray values = sample(f32, range);
  const AnyArray array = upload_at(3, values);
  for (const Scalar type : some_of(integer_types, {i32, u64})) {
    for (const int base : {0, 1}) {
      SCOPED_TRACE(Type(type).name() + ", base " + std::to_string(base));
      const auto total = [&](const HostArray& ids) {
        return sum(queue(), gather(array, upload_at(1, ids), {.base = base}));
      };
      const HostArray good = sample_indices(type, 20'011, range, Skew::uniform, base);
      EXPECT_TRUE(same(total(good), exact_sum(gathered(values, good, base))));
      for (const Real bad : bad_indices(type, base)) {
        const HostArray ids = spoiled(good, 7777, bad);
        EXPECT_TRUE(reports_bad_index(ids, 7777, [&] { total(ids).wait(); }));
      }
    }
  }
}

TEST(GatheredId, EveryOperationReportsABadOne) {
  const HostArray ids = spoiled(sample_indices(i32, many, range), 60'000, -1);
  const AnyInput values = gather(upload(sample(f32, range)), upload(ids));
  const AnyArray index = upload(sample_indices(i32, many, 10));
  EXPECT_TRUE(reports_bad_index(ids, 60'000, [&] { scan(queue(), values).wait(); }));
  EXPECT_TRUE(reports_bad_index(ids, 60'000, [&] { argmax(queue(), values).wait(); }));
  EXPECT_TRUE(reports_bad_index(ids, 60'000, [&] { (void)select(queue(), values, "x > 0").needed(); }));

  const HostArray before = sample(f32, 10);
  const AnyArray out = upload(before);
  EXPECT_TRUE(reports_bad_index(ids, 60'000,
                                [&] { bincount_into(queue(), index, values, out, {.add = true}).wait(); }));
  EXPECT_TRUE(same(out, before));
}

TEST(GatheredId, NoneIsInRangeOfAnEmptyArray) {
  const HostArray ids = numbers(i32, {0});
  EXPECT_TRUE(reports_bad_index(
      ids, 0, [&] { sum(queue(), gather(AnyArray(queue(), f32, 0), upload(ids))).wait(); }));
}

TEST(GatheredId, ADroppedOneKeepsItsPositionAndTakesNoPart) {
  const AnyArray array = upload(numbers(f32, {-4, -2, -1}));
  const AnyArray ids = upload(numbers(i32, {-1, 0, 3, 2, 1, 99}));
  const AnyInput values = gather(array, ids, {.out_of_range = OutOfRange::drop});
  EXPECT_TRUE(same(sum(queue(), values), numbers(f32, {-7})));
  EXPECT_TRUE(same(scan(queue(), values), numbers(f32, {0, -4, -4, -5, -7, -7})));
  EXPECT_TRUE(same(select(queue(), values, "true").kept(), numbers(f32, {-4, -1, -2})));

  const Extremum<Value> top = argmax(queue(), values).get().value();
  EXPECT_EQ(top.position, 3U);
  EXPECT_EQ(top.id, 2U);
  EXPECT_FALSE(argmax(queue(), gather(array, ids.slice(0, 1), {.out_of_range = OutOfRange::drop})).get());
}

}  // namespace
}  // namespace cltally::test
