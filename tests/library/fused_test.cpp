// zip, filter and take, and the operations that fuse several jobs: summarize and dot.
#include <cmath>

#include "cltally/dot.hpp"
#include "cltally/summary.hpp"
#include "support/harness.hpp"

namespace cltally::test {
namespace {

void expect_summary(const Queue& on, const AnyInput& input, const HostArray& values) {
  const Summary<Value> summary = summarize(on, input).get();
  EXPECT_EQ(summary.count, values.size());
  EXPECT_TRUE(same(HostArray(summary.sum), exact_sum(values)));
  for (const auto& [end, found] : {std::pair{End::low, summary.min}, {End::high, summary.max}}) {
    ASSERT_EQ(found.has_value(), values.size() != 0);
    if (!found) continue;
    EXPECT_TRUE(same(HostArray(*found), numbers(values.type(), {extreme_of(end, values).at(0)})));
  }
}

HostArray exact_dot(const HostArray& a, const HostArray& b) {
  ExactSum sum;
  for (std::uint64_t i = 0; i < a.size(); ++i) {
    // Each part of a has at most 11 significant bits, so its product with a double fits in a Real.
    for (Real rest = a.at(i); rest != 0;) {
      const int unit = std::ilogb(rest) - 10;
      const Real part = std::ldexp(std::trunc(std::ldexp(rest, -unit)), unit);
      sum.add(part * b.at(i));
      rest -= part;
    }
  }
  HostArray result(default_total(a.type()), 1);
  sum.store(result, 0);
  return result;
}

void expect_pipeline_without_read_back(const Queue& on, std::uint64_t size) {
  // Past the count the ids are out of range.
  const HostArray values = sample(i32, size);
  HostArray ids = sample_indices(i32, size, size);
  const std::uint64_t count = size * 2 / 3;
  for (std::uint64_t i = count; i < size; ++i) ids.set(i, -5);
  const AnyArray counted = scan(on, upload(numbers(i64, {static_cast<Real>(count)}), on));
  expect_summary(on, gather(upload(values, on), take(upload(ids, on), counted)),
                 gathered(values, ids.slice(0, count)));
}

void expect_zip_of_filtered(const Queue& on, std::uint64_t size) {
  const HostArray small = sample(i16, size);
  const HostArray large = sample(i64, size, Spread::narrow, 5);
  std::vector<Real> expected;
  for (std::uint64_t i = 0; i < size; ++i) {
    if (large.at(i) > 3) expected.push_back(small.at(i) * large.at(i) + static_cast<Real>(i) + 2);
  }
  const AnyInput kept = filter(upload(large, on), {"x > limit", {{"limit", 3}}});
  expect_summary(on, zip({{"p", upload_at(1, small, on)}, {"q", kept}}, i64, {"p * q + i + k", {{"k", 2}}}),
                 numbers(i64, expected));
}

TEST(Fused, ZipAndFilter) {
  for (const std::uint64_t size : {std::uint64_t{0}, std::uint64_t{5}, many})
    expect_zip_of_filtered(queue(), size);
}

TEST(Fused, ACountOnTheDeviceIsTheLength) {
  for (const std::uint64_t size : {std::uint64_t{1}, std::uint64_t{5}, many})
    expect_pipeline_without_read_back(queue(), size);
  const Array<int> values = to_device(queue(), std::vector{1, 2, 3});
  for (const auto& [count, total] : {std::pair{-1, 0}, {2, 3}, {9, 6}}) {
    EXPECT_EQ(sum(queue(), take(values, to_device(queue(), std::vector{count}))).get(), total);
  }
}

TEST(Fused, RefusesMisuse) {
  const AnyArray ints = upload(counting(i32, 3));
  EXPECT_TRUE(refused("inputs", [&] { (void)zip({}, i32, "1"); }));
  EXPECT_TRUE(refused("inputs", [&] { (void)zip({{"a", ints}, {"b", ints.slice(0, 2)}}, i32, "a"); }));
  EXPECT_TRUE(refused("\"a\"", [&] { (void)zip({{"a", ints}, {"a", ints}}, i32, "a"); }));
  EXPECT_TRUE(refused("count", [&] { (void)take(ints, ints); }));
  EXPECT_TRUE(refused("count", [&] { (void)take(ints, upload(counting(f32, 1))); }));
  EXPECT_TRUE(refused("b:", [&] { dot(queue(), ints, ints.slice(0, 2)); }));
  EXPECT_TRUE(refused("b:", [&] { dot(queue(), ints, upload(counting(f32, 3))); }));
  EXPECT_TRUE(refused("values", [&] { summarize(queue(), upload(sample({f32, 2}, 3))); }));
}

TEST(Summary, AgreesWithTheSeparateResults) {
  for (const Scalar type : some_of(number_types, {f64})) {
    std::vector<HostArray> inputs = Type(type).is_float() ? hard_sums(type) : std::vector<HostArray>();
    inputs.emplace_back(type, 0);
    for (const Spread spread : spreads) inputs.push_back(sample(type, many, spread));
    for (const HostArray& values : inputs) expect_summary(queue(), upload(values), values);
  }
}

TEST(Dot, RoundsOnlyOnce) {
  for (const Scalar type : some_of({i8, u16, i32, f16, f32, f64}, {f32, f64})) {
    for (const Spread spread : {Spread::narrow, Spread::wide}) {
      const HostArray a = sample(type, 20'011, spread, 1);
      const HostArray b = sample(type, 20'011, spread, 2);
      EXPECT_TRUE(same(dot(queue(), upload(a), upload(b)), exact_dot(a, b)));
    }
  }
  const auto product = [](const auto& a, const auto& b) {
    return dot(queue(), to_device(queue(), a), to_device(queue(), b)).get();
  };
  EXPECT_EQ(product(std::vector{1 + 0x1p-30, -1.0}, std::vector{1 - 0x1p-30, 1.0}), -0x1p-60);
  EXPECT_EQ(product(std::vector{1e30F, -0x1p-149F, 1e30F}, std::vector{1e30F, 0x1p100F, -1e30F}), -0x1p-49F);
  EXPECT_EQ(product(std::vector{HUGE_VAL, 1.0}, std::vector{2.0, 1.0}), HUGE_VAL);
}

TEST(Simulated, DotOfProductsBeyondADoublesRange) {
  // The pairs lie far apart, among products of zero.
  const auto product = [](const std::vector<Real>& a, const std::vector<Real>& b) {
    const auto spaced = [](const std::vector<Real>& x) {
      return upload(spaced_out(numbers(f64, x), 1500), tiny_queue());
    };
    return dot(tiny_queue(), spaced(a), spaced(b)).get().as<double>();
  };
  EXPECT_EQ(product({0x1p900, 3, -0x1p900}, {0x1.8p1023, 5, 0x1.8p1023}), 15);
  EXPECT_EQ(product({0x1p600, -0x1.8p423}, {0x1p424, 0x1p600}), 0x1p1022);
  EXPECT_EQ(product({0x1p600, 1}, {-0x1p600, 1}), -HUGE_VAL);
  EXPECT_EQ(product({0x1p600, infinity}, {-0x1p600, 1}), HUGE_VAL);
  EXPECT_TRUE(std::isnan(product({0x1p600, infinity}, {0x1p600, 0})));
  // Each of these products would round to zero.
  EXPECT_EQ(product({0x1p-538, 0x1p-538, 0x1p-538}, {0x1p-538, 0x1p-538, 0x1p-538}), 0x1p-1074);
  // The least product of all decides a tie.
  EXPECT_EQ(product({1, 0x1p-53, 0x1p-1074}, {1, 1, 0x1p-1074}), 1 + 0x1p-52);
  EXPECT_EQ(product({1, 0x1.8p-52, -0x1p-1074}, {1, 1, 0x1p-1074}), 1 + 0x1p-52);
  EXPECT_EQ(product({-1, -0x1p-53, -0x1p-1074}, {1, 1, 0x1p-1074}), -1 - 0x1p-52);
}

TEST(Simulated, FusedInputsAndSummary) {
  expect_zip_of_filtered(tiny_queue(), 531);
  expect_pipeline_without_read_back(tiny_queue(), 531);
  const HostArray values = sample(f32, 531, Spread::wide);
  const AnyArray array = upload(values, tiny_queue());
  expect_summary(tiny_queue(), array, values);
  EXPECT_TRUE(same(dot(tiny_queue(), array, array), exact_dot(values, values)));
}

}  // namespace
}  // namespace cltally::test
