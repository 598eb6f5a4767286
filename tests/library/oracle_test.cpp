// The oracle against sums known by other means. These tests use no device.
#include <cmath>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

std::uint64_t sum_bits(Scalar type, const std::vector<Real>& terms, std::optional<Type> total = {}) {
  return exact_sum(numbers(type, terms), total).bits(0);
}

TEST(Oracle, AgreesWithTheProcessorOnTwoTerms) {
  // One hardware addition is correctly rounded, subnormals and overflow included.
  for (const Spread spread : spreads) {
    const HostArray floats = sample(f32, 6000, spread);
    const HostArray doubles = sample(f64, 6000, spread);
    for (std::uint64_t i = 0; i < 6000; i += 2) {
      const float single = static_cast<float>(floats.at(i)) + static_cast<float>(floats.at(i + 1));
      const double twice = static_cast<double>(doubles.at(i)) + static_cast<double>(doubles.at(i + 1));
      ASSERT_EQ(exact_sum(floats.slice(i, 2)).at(0), single);
      ASSERT_EQ(exact_sum(doubles.slice(i, 2)).at(0), twice);
    }
  }
}

TEST(Oracle, RoundsOnceToNearestEven) {
  EXPECT_EQ(sum_bits(f32, {1, two_to(-24)}), 0x3f80'0000U);
  EXPECT_EQ(sum_bits(f32, {1, two_to(-24), two_to(-149)}), 0x3f80'0001U);
  EXPECT_EQ(sum_bits(f64, {1, two_to(-24), two_to(-1074)}, f32), 0x3f80'0001U);
  EXPECT_EQ(sum_bits(f64, {two_to(-150)}, f32), 0U);
  EXPECT_EQ(sum_bits(f64, {two_to(-150), two_to(-1074)}, f32), 1U);
  EXPECT_EQ(sum_bits(f64, {-two_to(-200)}, f32), 0x8000'0000U);
  EXPECT_EQ(sum_bits(f16, {2048, 1}), 0x6800U);
  EXPECT_EQ(sum_bits(f16, {2048, 3}), 0x6802U);
  EXPECT_EQ(sum_bits(f16, {65504, 15}), 0x7bffU);
  EXPECT_EQ(sum_bits(f16, {65504, 16}), 0x7c00U);
  EXPECT_EQ(sum_bits(u64, {largest(u64), largest(u64)}, f32), 0x6000'0000U);
}

TEST(Oracle, FollowsTheRulesForSpecialValues) {
  EXPECT_EQ(exact_sum(numbers(f64, {1e308, 1e308, -1e308})).at(0), 1e308);
  EXPECT_EQ(sum_bits(f64, {largest(f64), two_to(-1074), lowest(f64)}), 1U);
  EXPECT_EQ(sum_bits(f32, {-0.0L, -0.0L}), 0U);
  EXPECT_EQ(sum_bits(f32, {lowest(f32), lowest(f32)}), 0xff80'0000U);
  EXPECT_EQ(sum_bits(f32, {infinity, -infinity}), 0x7fc0'0000U);
  EXPECT_EQ(sum_bits(f16, {1, not_a_number}), 0x7e00U);
}

TEST(Oracle, WrapsIntegersInTheResultType) {
  EXPECT_EQ(sum_bits(u8, {200, 100}), 300U);
  EXPECT_EQ(sum_bits(u8, {200, 100}, u8), 44U);
  EXPECT_EQ(sum_bits(i8, {-1, -2}, u16), 0xfffdU);
  EXPECT_EQ(sum_bits(u64, {largest(u64), largest(u64), 1}), ~std::uint64_t{0});
  EXPECT_EQ(exact_sum(numbers(i64, {lowest(i64), -1})).at(0), largest(i64));
}

TEST(Oracle, ReadsAndWritesEveryHalf) {
  HostArray half(f16, 1);
  for (std::uint64_t bits = 0; bits < 0x10000; ++bits) {
    half.set_bits(0, bits);
    const Real number = half.at(0);
    half.set(0, number);
    ASSERT_EQ(half.bits(0), std::isnan(number) ? 0x7e00 : bits);
  }
  EXPECT_EQ(numbers(f16, {-1.5}).bits(0), 0xbe00U);
  EXPECT_EQ(numbers(f16, {two_to(-24)}).bits(0), 1U);
}

TEST(Oracle, ScansCountsAndFindsExtremes) {
  const HostArray terms = numbers(i32, {1, 2, 3, 4});
  EXPECT_TRUE(same(exact_scan(terms), numbers(i64, {1, 3, 6, 10})));
  EXPECT_TRUE(same(exact_scan(terms, {.exclusive = true, .initial = 5}), numbers(i64, {5, 6, 8, 11})));
  EXPECT_TRUE(same(exact_sum(numbers({i32, 2}, {1, 2, 3, 4})), numbers({i64, 2}, {4, 6})));
  EXPECT_TRUE(same(exact_bincount(numbers(i8, {3, 1, 0, 3}), terms, numbers(f32, {10, 20, 30}), 1),
                   numbers(f32, {12, 20, 35})));

  const HostArray zeros = numbers(f32, {-1, -0.0L, 0, -1});
  EXPECT_EQ(position_of(End::high, zeros), 1U);
  EXPECT_EQ(position_of(End::low, zeros), 0U);
  EXPECT_EQ(extreme_of(End::high, zeros).bits(0), 0U);
  EXPECT_EQ(position_of(End::low, numbers(f32, {0, not_a_number, -1, not_a_number})), 1U);
}

TEST(Oracle, SamplesAreFiniteAndCancelAsDescribed) {
  for (const Scalar type : float_types) {
    for (const Spread spread : spreads) {
      const auto is_special = [](Real number) { return !std::isfinite(number); };
      EXPECT_TRUE(positions_where(sample(type, 3000, spread), is_special).empty()) << describe(spread);
    }
    const HostArray terms = sample(type, 3000, Spread::cancelling);
    EXPECT_TRUE(same(exact_sum(terms), exact_sum(terms.slice(2000, 1000))));
    EXPECT_NE(exact_sum(terms).at(0), 0);
  }
}

TEST(Oracle, ComparisonTellsApartWhatEqualityDoesNot) {
  EXPECT_FALSE(same(numbers(f32, {0}), numbers(f32, {-0.0L})));
  EXPECT_FALSE(same(numbers(i32, {1}), numbers(u32, {1})));
  EXPECT_FALSE(same(numbers(i32, {1}), numbers(i32, {1, 1})));
}

}  // namespace
}  // namespace cltally::test
