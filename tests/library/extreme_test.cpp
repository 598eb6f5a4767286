#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

enum class Search : std::uint8_t { min, max, argmin, argmax };
const std::vector<Search> searches{Search::min, Search::max, Search::argmin, Search::argmax};

AssertionResult finds(Search search, const HostArray& values) {
  const AnyArray array = upload(values);
  switch (search) {
    case Search::min:
      return is_extreme(End::low, min(queue(), array), values) << " in min";
    case Search::max:
      return is_extreme(End::high, max(queue(), array), values) << " in max";
    case Search::argmin:
      return is_extreme(End::low, argmin(queue(), array), values) << " in argmin";
    case Search::argmax:
      break;
  }
  return is_extreme(End::high, argmax(queue(), array), values) << " in argmax";
}

/// Every search for floats or in a full run; otherwise the types take turns, which saves compilations.
std::vector<Search> searches_for(Scalar type) {
  if (full_run() || type == f32) return searches;
  return {searches[(static_cast<std::size_t>(type) + 1) % searches.size()]};
}

void expect_right_extremes(const HostArray& values) {
  for (const Search search : searches_for(values.type().scalar())) {
    EXPECT_TRUE(finds(search, values)) << values.size() << " of " << values.type().name();
  }
}

TEST(Extreme, EveryType) {
  for (const Scalar type : number_types) {
    for (const Spread spread : {Spread::narrow, Spread::full, Spread::growing, Spread::cancelling}) {
      SCOPED_TRACE(describe(spread));
      expect_right_extremes(sample(type, many, spread));
    }
  }
}

TEST(Extreme, TheEndsOfATypeAreOrdinaryValues) {
  for (const Scalar type : number_types) {
    for (const std::uint64_t size : {std::uint64_t{1}, many}) {
      expect_right_extremes(filled(type, size, lowest(type)));
      expect_right_extremes(filled(type, size, largest(type)));
    }
    expect_right_extremes(numbers(type, {1, largest(type), lowest(type), largest(type), lowest(type)}));
  }
}

TEST(Extreme, WideIntegersAreComparedInFull) {
  for (const Scalar type : {i64, u64}) {
    const Real high = two_to(62);
    expect_right_extremes(numbers(type, {high + 1, high + 2, high, high + 1}));
  }
}

TEST(Extreme, InfinitiesZerosSubnormalsAndNan) {
  for (const Scalar type : float_types) {
    const Real tiny = two_to(format_of(type).min_exponent());
    const std::vector<std::vector<Real>> lists{
        {infinity, infinity},
        {-infinity, -infinity},
        {1, infinity, -infinity},
        {-0.1, -0.2, -0.3},
        {0, -0.0L},
        {-0.0L, 0},
        {-0.0L, -0.0L},
        {0, tiny, -tiny, 2 * tiny, -2 * tiny},
        {infinity, -infinity, not_a_number, 1, not_a_number},
    };
    for (const auto& list : lists) {
      SCOPED_TRACE(::testing::PrintToString(list));
      expect_right_extremes(numbers(type, list));
      expect_right_extremes(numbers(type, list).cycled(many));
      expect_right_extremes(spaced_out(numbers(type, list), many));
    }
  }
}

TEST(Extreme, TheFirstNanWinsWhateverItsBits) {
  for (const Scalar type : float_types) {
    for (const bool negative_first : {false, true}) {
      HostArray values = sample(type, many);
      values.set(negative_first ? 90'000 : 40'000, not_a_number);
      values.set_bits(negative_first ? 40'000 : 90'000, ~std::uint64_t{0});
      expect_right_extremes(values);
    }
  }
}

TEST(Extreme, ASearchThatEndsEarlyFindsTheFirstAndLeavesNothingBehind) {
  // A CPU's threads share so long an input, and stop at an element that nothing can beat.
  constexpr std::uint64_t size = 1U << 21U;
  for (const Scalar type : {f32, i16}) {
    for (const std::uint64_t first : {std::uint64_t{3}, size / 2 - 1, size - 9}) {
      HostArray values = filled(type, size, 1);
      for (const std::uint64_t i : {first, first + 5, size - 1})
        values.set(i, type == f32 ? not_a_number : lowest(type));
      EXPECT_EQ(argmin(queue(), upload(values)).get().value().position, first);
    }
  }
}

TEST(Extreme, NanWins) {
  HostArray one_then_nan = filled(f32, 10, not_a_number);
  one_then_nan.set(0, 1);
  expect_right_extremes(one_then_nan);

  HostArray values = filled(f32, 100, not_a_number);
  EXPECT_EQ(argmax(queue(), upload(values)).get().value().position, 0U);
  EXPECT_EQ(argmin(queue(), upload(values)).get().value().position, 0U);
  for (std::uint64_t i = 0; i < 50; ++i) values.set(i, 0);
  EXPECT_EQ(argmax(queue(), upload(values)).get().value().position, 50U);
  EXPECT_EQ(argmin(queue(), upload(values)).get().value().position, 50U);
}

TEST(Extreme, TiesGoToTheFirstPosition) {
  EXPECT_EQ(argmax(queue(), upload(filled(f32, 100'000, 7))).get().value().position, 0U);
  for (const std::uint64_t first : edge_sizes(1 << 16)) {
    // A later tie may sit in an earlier lane or work-item.
    HostArray values = filled(f32, many, 1);
    for (const std::uint64_t gap : {0U, 1U, 15U, 255U, 4095U, 30'000U}) values.set(first + gap, 2);
    ASSERT_EQ(argmax(queue(), upload(values)).get().value().position, first);
  }
}

TEST(Extreme, OfNothingIsNone) {
  const Array<float> nothing(queue(), 0);
  EXPECT_FALSE(min(queue(), nothing).get());
  EXPECT_FALSE(max(queue(), nothing).get());
  EXPECT_FALSE(argmin(queue(), nothing).get());
  EXPECT_FALSE(argmax(queue(), nothing).get());
}

TEST(Extreme, TypedCallsGiveTypedResults) {
  const auto values = to_device(queue(), std::vector{2.5F, -1.0F, 4.0F});
  EXPECT_EQ(min(queue(), values).get(), -1.0F);
  EXPECT_EQ(max(queue(), values).get(), 4.0F);
  const Extremum<float> low = argmin(queue(), values).get().value();
  EXPECT_EQ(low.position, 1U);
  EXPECT_EQ(low.value, -1.0F);
  EXPECT_FALSE(low.id);
}

TEST(Extreme, ByKeyThroughAnIdList) {
  // An id above 2^24 does not survive being carried in a float.
  constexpr std::uint64_t last = (1 << 24) + 3;
  HostArray points({i8, 4}, last);
  points.set(4 * (last - 1) + 2, 9);
  points.set(4 * 6 + 3, 100);
  const AnyInput chosen = gather(upload(points), upload(numbers(u32, {7, 1, last, 2, last})), {.base = 1});

  const Extremum<Value> top = argmax(queue(), transform(chosen, f32, "x.z")).get().value();
  EXPECT_EQ(top.position, 2U);
  EXPECT_EQ(top.id, last);
  EXPECT_EQ(top.value.as<float>(), 9);
}

}  // namespace
}  // namespace cltally::test
