// bfloat16 has the size of a half and the range of a float, so no shortcut for either may be taken for
// granted. A full run also gives it to every other test.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// Each bit pattern but those of NaN.
HostArray every_number() {
  HostArray all(bf16, 1U << 16U);
  for (std::uint64_t i = 0; i < all.size(); ++i) all.set_bits(i, i * 40'503 % all.size());
  return all.take(positions_where(all, [](Real x) { return !std::isnan(x); }));
}

AnyArray evaluated(const AnyInput& input) { return select(queue(), input, "1").kept(0); }

TEST(BFloat16, ConvertsEveryValueAndRoundsToNearestEven) {
  HostArray pair(bf16, 2);
  for (std::uint16_t bits = 0; bits < 0x7f80; ++bits) {
    pair.set_bits(0, bits);
    pair.set_bits(1, bits + 1U);
    const auto low = static_cast<double>(pair.at(0));
    const double middle = (low + std::min(static_cast<double>(pair.at(1)), 0x1p128)) / 2;
    ASSERT_EQ(BFloat16{bits}.to_float(), low);
    ASSERT_EQ(BFloat16::from(-low).bits, bits | 0x8000);
    ASSERT_EQ(BFloat16::from(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(BFloat16::from(middle).bits, bits + bits % 2);
    ASSERT_EQ(BFloat16::from(std::nextafter(middle, HUGE_VAL)).bits, bits + 1);
  }
  EXPECT_EQ(BFloat16::from(-1e300).bits, 0xff80);
  EXPECT_EQ(BFloat16::from(std::nan("")).bits, 0x7fc0);
  // As a double this is a tie, which would round down.
  EXPECT_EQ(Value((std::int64_t{257} << 54U) + 1).as<BFloat16>().to_float(), 258 * 0x1p54F);
  EXPECT_EQ(Value(-(std::int64_t{257} << 54U) - 1).as<BFloat16>().to_float(), -258 * 0x1p54F);
  EXPECT_EQ(type_of<BFloat16>().name(), "bfloat16");
  EXPECT_EQ(Type(bf16, 4).name(), "bfloat16x4");
}

TEST(BFloat16, SumsAndRunningSumsAreExact) {
  std::vector<HostArray> inputs;
  inputs.reserve(spreads.size());
  for (const Spread spread : spreads) inputs.push_back(sample(bf16, many, spread));
  for (const HostArray& terms : hard_sums(bf16))
    inputs.insert(inputs.end(), {terms, spaced_out(terms, 20'011)});
  // Neighbours that no double can add, as it can any halves.
  inputs.push_back(numbers(bf16, {two_to(80), 1, -two_to(80), 0}).cycled(200));
  int row = 0;
  for (const HostArray& terms : inputs) {
    SCOPED_TRACE(row++);
    const AnyArray values = upload(terms);
    EXPECT_TRUE(same(sum(queue(), values), exact_sum(terms)));
    EXPECT_TRUE(same(scan(queue(), values), exact_scan(terms)));
  }
}

TEST(BFloat16, ADotProductMayPassTheRangeOfFloatsOnTheWay) {
  const HostArray a = numbers(bf16, {two_to(100), two_to(-133), -two_to(100), 3});
  const HostArray b = numbers(bf16, {two_to(100), two_to(126), two_to(100), 0.25});
  EXPECT_TRUE(same(dot(queue(), upload(a), upload(b)), numbers(bf16, {0.75 + two_to(-7)})));
}

TEST(BFloat16, BinsAndRowsAreExact) {
  constexpr std::uint64_t bins = 200;
  for (const std::uint64_t columns : {1, 24}) {
    const HostArray index = sample_indices(i32, 24'000 / columns, bins, Skew::zipf);
    for (const Spread spread : spreads) {
      const HostArray weights = sample(bf16, 24'000, spread);
      const HostArray table = sample(bf16, bins * columns, spread, 5);
      EXPECT_TRUE(same(bincount_into(queue(), upload(index), upload(weights), upload(table),
                                     {.columns = columns, .add = true}),
                       exact_rows(index, weights, columns, table)))
          << columns << " columns, " << describe(spread);
    }
  }
}

TEST(BFloat16, IsOrderedAsANumber) {
  const HostArray values = every_number();
  EXPECT_TRUE(is_extreme(End::high, argmax(queue(), upload(values)), values));
  std::vector<std::uint64_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint64_t i) { return values.at(i); });
  EXPECT_TRUE(same(sort(queue(), upload(values)), values.take(order)));
}

TEST(BFloat16, IsAFloatInExpressions) {
  // Every tie between two of them, with its neighbours.
  HostArray floats(f32, 3U << 16U);
  HostArray expected(bf16, floats.size());
  for (std::uint64_t i = 0; i < floats.size(); ++i) {
    floats.set_bits(i, (i / 3 << 16U) + 0x7fff + i % 3);
    expected.set(i, floats.at(i));
  }
  EXPECT_TRUE(same(evaluated(transform(upload(floats), bf16, "x")), expected));

  // A decimal takes the type beside it, and an argument is a number or is read as halves are.
  const Expression digits = {"(x == 0.1) + 10 * (x * k == 0.75) + 100 * (vload_bfloat16(i, table) == 7)",
                             {{"k", BFloat16::from(3)}, {"table", upload(numbers(bf16, {1, 1, 7}))}}};
  EXPECT_TRUE(same(evaluated(transform(upload(numbers(bf16, {0.1L, 0.25, 2})), i32, digits)),
                   numbers(i32, {1, 10, 100})));
}

}  // namespace
}  // namespace cltally::test
