#include <algorithm>
#include <cmath>
#include <vector>

#include "support/variables.hpp"

namespace cltally::test {
namespace {

AssertionResult scans_exactly(const HostArray& terms, const ScanRules& rules = {},
                              const Queue& on = queue()) {
  ScanOptions options{.exclusive = rules.exclusive, .type = rules.type};
  if (rules.initial != 0) {
    options.initial = filled(rules.type.value_or(default_total(terms.type())), 1, rules.initial).value(0);
  }
  return same(scan(on, upload(terms, on), options), exact_scan(terms, rules));
}

TEST(Scan, EveryTypeAndSpread) {
  for (const Scalar type : some_of(number_types, {u8, i32, f16, f32, f64})) {
    for (const Spread spread : spreads) {
      EXPECT_TRUE(scans_exactly(sample(type, many, spread))) << Type(type).name() << ", " << describe(spread);
    }
  }
}

// Halves add up to a multiple of 2^32 in their limb, with nothing in the limb above.
TEST(Scan, CarriesThatFillALimbExactly) {
  for (const Scalar type : {f32, f64}) {
    for (int exponent = -40; exponent <= 0; ++exponent) {
      const HostArray terms = spaced_out(filled(type, 8, two_to(exponent)), 300'000);
      EXPECT_TRUE(scans_exactly(terms)) << Type(type).name() << ", 2^" << exponent;
    }
  }
}

TEST(Scan, ExclusiveAndFromAnInitialValue) {
  for (const Scalar type : some_of(number_types, {i32, f32})) {
    for (const Spread spread : {Spread::narrow, Spread::full}) {
      SCOPED_TRACE(Type(type).name() + ", " + describe(spread));
      const HostArray terms = sample(type, many, spread);
      EXPECT_TRUE(scans_exactly(terms, {.exclusive = true}));
      EXPECT_TRUE(scans_exactly(terms, {.initial = 100}));
      EXPECT_TRUE(scans_exactly(terms, {.exclusive = true, .initial = 100}));
    }
  }
}

TEST(Scan, ChosenResultTypes) {
  for (const Conversion pair : conversions({{i32, i32}, {i64, f32}, {f64, f32}})) {
    for (const Spread spread : spreads) {
      EXPECT_TRUE(scans_exactly(sample(pair.terms, 20'011, spread), {.type = pair.total}))
          << describe(pair) << ", " << describe(spread);
    }
  }
}

TEST(Scan, VectorsLaneByLane) {
  std::vector<Type> types{{f32, 4}};
  if (full_run()) types.insert(types.end(), {{i16, 2}, {f16, 8}, {f64, 2}, {u8, 16}, {i64, 4}});
  for (const Type type : types) {
    for (const Spread spread : {Spread::narrow, Spread::cancelling}) {
      EXPECT_TRUE(scans_exactly(sample(type, 20'011, spread))) << type.name() << ", " << describe(spread);
    }
    EXPECT_TRUE(scans_exactly(sample(type, 5003), {.exclusive = true, .initial = 3})) << type.name();
  }
}

TEST(Scan, RoundingOverflowSubnormalsAndSpecialValues) {
  for (const Scalar type : float_types) {
    int row = 0;
    for (const HostArray& terms : hard_sums(type)) {
      SCOPED_TRACE(Type(type).name() + ", hard sum " + std::to_string(row++));
      EXPECT_TRUE(scans_exactly(terms));
      EXPECT_TRUE(scans_exactly(spaced_out(terms, 20'011)));
    }
  }
}

TEST(Scan, TheFastFormIsExactOrLeavesItToTheLimbs) {
  const Queue& on = queue();
  for (const Conversion pair : {Conversion{f32, f32}, Conversion{f32, f64}, Conversion{f64, f64}}) {
    SCOPED_TRACE(describe(pair));
    for (const Spread spread : spreads) {
      const HostArray terms = sample(pair.terms, 3 * many, spread);
      EXPECT_TRUE(scans_exactly(terms, {.type = pair.total}, on)) << describe(spread);
      EXPECT_TRUE(scans_exactly(terms, {.exclusive = true, .initial = 0.1F, .type = pair.total}, on));
    }
    for (const HostArray& terms : hard_sums(pair.terms)) {
      EXPECT_TRUE(scans_exactly(terms, {.type = pair.total}, on));
      EXPECT_TRUE(scans_exactly(spaced_out(terms, 20'011), {.type = pair.total}, on));
    }
    // Exact zeros, and ties that a far smaller term breaks.
    for (const Real small : {Real{0}, two_to(-70), -two_to(-140)}) {
      const HostArray cycle = numbers(pair.terms, {1, -1, 1, small, two_to(-24), two_to(-53), -1, -small});
      EXPECT_TRUE(scans_exactly(cycle.cycled(many), {.type = pair.total}, on));
    }
  }
  EXPECT_TRUE(scans_exactly(sample({f32, 4}, 20'011), {}, on));
}

TEST(Scan, TheInitialValueIsOneMoreExactTerm) {
  EXPECT_TRUE(scans_exactly(numbers(f32, {two_to(-24), two_to(-100), -1}), {.initial = 1}));
  EXPECT_TRUE(scans_exactly(sample(f32, many), {.initial = two_to(-140)}));
  EXPECT_TRUE(scans_exactly(filled(f32, 3, lowest(f32)), {.initial = largest(f32)}));
  EXPECT_TRUE(scans_exactly(numbers(f32, {1, -infinity}), {.exclusive = true, .initial = infinity}));
  EXPECT_TRUE(scans_exactly(numbers(f32, {1, -infinity}), {.initial = infinity}));
}

TEST(Scan, TheInitialValueIsConvertedAndAppliedOnce) {
  const auto values = to_device(queue(), std::vector{1, 1, 2, 2, 3, 3, 4, 4});
  EXPECT_EQ(scan(queue(), values, {.initial = 100}).to_vector(),
            (std::vector<std::int64_t>{101, 102, 104, 106, 109, 112, 116, 120}));
}

TEST(Scan, BytesDoNotWrap) {
  EXPECT_TRUE(same(scan(queue(), upload(filled(u8, 300, 1))), counting(u64, 300, 1)));
}

TEST(Scan, ExclusiveInPlace) {
  for (const Scalar type : {i32, f32}) {
    const AnyArray ones = upload(filled(type, 100'000, 1));
    const AnyArray out = scan_into(queue(), ones, ones, {.exclusive = true});
    EXPECT_EQ(out.native(), ones.native());
    EXPECT_TRUE(same(out, counting(type, 100'000)));
  }
}

TEST(Scan, InPlaceAtAnySpread) {
  for (const Scalar type : {i32, f32, f64}) {
    for (const Spread spread : {Spread::narrow, Spread::outliers, Spread::cancelling}) {
      const HostArray terms = sample(type, many, spread);
      const AnyArray values = upload_at(3, terms);
      EXPECT_TRUE(same(scan_into(queue(), values, values), exact_scan(terms, {.type = type})))
          << describe(spread);
    }
  }
}

TEST(Scan, IntoAnotherPartOfTheInputsBuffer) {
  const AnyArray both = upload(filled(i32, 2000, 1));
  EXPECT_TRUE(same(scan_into(queue(), both.slice(0, 1000), both.slice(1000, 1000)), counting(i32, 1000, 1)));
  EXPECT_TRUE(same(both.slice(0, 1000), filled(i32, 1000, 1)));
}

TEST(Scan, OfNothingIsEmpty) {
  EXPECT_TRUE(same(scan(queue(), AnyArray(queue(), i32, 0), {.initial = 5}), HostArray(i64, 0)));
  const GuardedOutput out(f32, 0);
  scan_into(queue(), AnyArray(queue(), f32, 0), out.view(), {.exclusive = true});
  EXPECT_TRUE(out.holds_only(HostArray(f32, 0)));
}

TEST(Scan, AMillionFractionsGiveTheSameBitsEachTime) {
  const HostArray terms = sample(f32, 1'000'000);
  const HostArray exact = exact_scan(terms);
  const AnyArray values = upload(terms);
  const HostArray fast = download(scan(queue(), values, {.precision = Precision::fast}));
  for (int again = 0; again < 5; ++again) {
    EXPECT_TRUE(same(scan(queue(), values), exact));
    EXPECT_TRUE(same(scan(queue(), values, {.precision = Precision::fast}), fast));
  }
  Real worst = 0;
  for (std::uint64_t i = 0; i < terms.size(); ++i) {
    worst = std::max(std::fabs(fast.at(i) - exact.at(i)), worst);
  }
  // Far more than the rounding errors of a million terms below 4, whose signs are random.
  EXPECT_LE(worst, 4e6L * two_to(-24));
}

TEST(Scan, FastPrecisionIsExactWhereNoAdditionRounds) {
  for (const Scalar type : some_of({f32, f64}, {f32})) {
    const AnyArray ones = upload(filled(type, many, 1));
    const ScanOptions options{.exclusive = true, .initial = 7, .precision = Precision::fast};
    EXPECT_TRUE(same(scan_into(queue(), ones, ones, options), counting(type, many, 7)));
  }
}

}  // namespace
}  // namespace cltally::test
