#include <cmath>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

AssertionResult sums_exactly(const HostArray& terms, std::optional<Type> type = {}) {
  return same(sum(queue(), upload(terms), {.type = type}), exact_sum(terms, type));
}

TEST(Sum, EveryTypeAndSpread) {
  for (const Scalar type : number_types) {
    for (const Spread spread : spreads) {
      // Totals of such integers fit only by wrapping.
      const auto named = type == i64 || type == u64 ? std::optional<Type>(type) : std::nullopt;
      EXPECT_TRUE(sums_exactly(sample(type, many, spread), named))
          << Type(type).name() << ", " << describe(spread);
    }
  }
}

TEST(Sum, ChosenResultTypes) {
  for (const Conversion pair : conversions({{i32, i32}, {i64, f32}, {u64, f64}, {f32, f64}, {f64, f16}})) {
    for (const Spread spread : spreads) {
      EXPECT_TRUE(sums_exactly(sample(pair.terms, 20'011, spread), pair.total))
          << describe(pair) << ", " << describe(spread);
    }
  }
}

TEST(Sum, RoundsOnceIntoANarrowerType) {
  // Going by way of a double would lose the last term, and the tie would then round down.
  EXPECT_TRUE(sums_exactly(numbers(f64, {1, two_to(-11), two_to(-200)}), f16));
  EXPECT_TRUE(sums_exactly(numbers(f64, {two_to(-25), two_to(-200)}), f16));
  EXPECT_TRUE(sums_exactly(numbers(f64, {two_to(-25)}), f16));
  EXPECT_TRUE(sums_exactly(numbers(i64, {two_to(62), two_to(38), 1}), f32));
}

TEST(Sum, VectorsLaneByLane) {
  std::vector<Type> types{{f32, 4}, {i16, 2}};
  if (full_run()) types.insert(types.end(), {{f16, 8}, {f64, 2}, {f64, 16}, {u8, 16}, {i64, 4}});
  for (const Type type : types) {
    for (const Spread spread : {Spread::narrow, Spread::full, Spread::cancelling}) {
      EXPECT_TRUE(sums_exactly(sample(type, 20'011, spread))) << type.name() << ", " << describe(spread);
    }
  }
  EXPECT_TRUE(sums_exactly(numbers({f32, 4}, {not_a_number, infinity, -0.0L, 1, 1, 1, -0.0L, 2})));
}

TEST(Sum, RoundingOverflowSubnormalsAndSpecialValues) {
  for (const Scalar type : float_types) {
    int row = 0;
    for (const HostArray& terms : hard_sums(type)) {
      SCOPED_TRACE(Type(type).name() + ", hard sum " + std::to_string(row++));
      EXPECT_TRUE(sums_exactly(terms));
      EXPECT_TRUE(sums_exactly(spaced_out(terms, many)));
    }
  }
}

TEST(Sum, NothingOverflowsOnTheWay) {
  EXPECT_EQ(sum(queue(), to_device(queue(), std::vector{1e308, 1e308, -1e308})).get(), 1e308);
  for (const Scalar type : float_types) {
    HostArray terms = filled(type, 2 * many + 1, largest(type));
    for (std::uint64_t i = 0; i < many; ++i) terms.set(many + 1 + i, lowest(type));
    EXPECT_TRUE(same(sum(queue(), upload(terms)), numbers(type, {largest(type)})));
  }
}

TEST(Sum, KeepsCountingPastTheLastPlaceOfAFloat) {
  EXPECT_TRUE(same(sum(queue(), upload(filled(f32, 1 << 25, 1))), numbers(f32, {33'554'432})));
}

TEST(Sum, LongRunsOfOneSignCarry) {
  for (const Scalar type : {f32, f64, u8, i32}) {
    const HostArray terms = sample(type, 1, Spread::saturated);
    EXPECT_TRUE(same(sum(queue(), upload(terms.cycled(1 << 23))),
                     numbers(default_total(type), {terms.at(0) * two_to(23)})));
  }
}

TEST(Sum, KeepsASmallTermAtAnyDistanceBelowTheRest) {
  for (const Scalar type : {f32, f64}) {
    for (int gap = 0; gap < 100; ++gap) {
      // The halves cancel, which leaves only the small terms.
      HostArray terms = sample(type, 8192, Spread::saturated);
      for (std::uint64_t i = 4096; i < terms.size(); ++i) terms.set(i, -terms.at(i));
      for (const std::uint64_t i : {500, 4500}) terms.set(i, std::ldexp(terms.at(0), -gap));
      EXPECT_TRUE(sums_exactly(terms)) << gap;
    }
  }
}

TEST(Sum, OfNothingIsZero) {
  for (const Type type : {Type(i32), Type(f32), Type(f32, 4)}) {
    EXPECT_TRUE(same(sum(queue(), AnyArray(queue(), type, 0)), HostArray(default_total(type), 1)));
  }
  EXPECT_TRUE(same(sum(queue(), upload(filled(f32, 9, 1)).slice(9, 0)), numbers(f32, {0})));
}

TEST(Sum, TypedCallsGiveTypedResults) {
  const auto ints = to_device(queue(), std::vector{2'000'000'000, 2'000'000'000});
  EXPECT_EQ(sum(queue(), ints).get(), 4'000'000'000);
  EXPECT_EQ(sum<std::int32_t>(queue(), ints).get(), -294'967'296);
  EXPECT_EQ(sum<double>(queue(), to_device(queue(), std::vector{0x1p30F, 1.0F})).get(), 0x1p30 + 1);
}

TEST(Sum, FastPrecisionIsCloseAndRepeats) {
  for (const Scalar type : some_of({f32, f64}, {f32})) {
    const AnyArray fractions = upload(sample(type, 1'000'003));
    const HostArray first(sum(queue(), fractions, {.precision = Precision::fast}).get());
    // Far more than the rounding errors of a million terms below 4, whose signs are random.
    const Real tolerance = 4e6L * two_to(-format_of(type).digits);
    EXPECT_LE(std::fabs(first.at(0) - exact_sum(download(fractions)).at(0)), tolerance);
    for (int again = 0; again < 5; ++again) {
      EXPECT_TRUE(same(sum(queue(), fractions, {.precision = Precision::fast}), first));
    }
  }
}

}  // namespace
}  // namespace cltally::test
