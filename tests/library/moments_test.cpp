// Count, mean, variance and deviation in every form, on data that a rounded formula would get wrong.
#include <cmath>
#include <random>

#include "support/harness.hpp"
#include "support/moment_oracle.hpp"

namespace cltally::test {
namespace {

AssertionResult same(const Moments& actual, const TrueMoments& expected) {
  if (auto found = test::same(actual.count, expected.count); !found) return found << " (count)";
  if (auto found = test::same(actual.mean, expected.mean); !found) return found << " (mean)";
  if (auto found = test::same(actual.variance, expected.variance); !found) return found << " (variance)";
  return test::same(actual.deviation, expected.deviation) << " (deviation)";
}
using test::same;

std::uint64_t all_in_one(std::uint64_t /*position*/) { return 0; }

/// Each spread, and then values that barely differ, or not at all.
std::vector<HostArray> hard_samples(Scalar type, std::uint64_t size) {
  std::vector<HostArray> all;
  all.reserve(spreads.size() + 6);
  for (const Spread spread : spreads) all.push_back(sample(type, size, spread));
  std::mt19937_64 random(size);
  for (const Real around : {largest(type), Real{100.1L},
                            Type(type).is_float() ? two_to(format_of(type).min_exponent() + 9) : 9}) {
    HostArray close = filled(type, size, around);
    all.push_back(close);
    for (std::uint64_t i = 0; i < size; ++i) close.set_bits(i, close.bits(i) - random() % 3);
    all.push_back(close);
  }
  return all;
}

/// One value in five is NaN, and so are all in the first fiftieth.
HostArray with_nans(HostArray values) {
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    if (i * 7 % 5 == 1 || i < values.size() / 50) values.set(i, not_a_number);
  }
  return values;
}

GroupOf unless_nan(const HostArray& values, const GroupOf& group_of) {
  return [&values, group_of](std::uint64_t i) { return std::isnan(values.at(i)) ? UINT64_MAX : group_of(i); };
}

void for_each_sample(const std::vector<Scalar>& usual, std::uint64_t size,
                     const std::function<void(const HostArray&)>& check) {
  for (const Scalar type : some_of(number_types, usual)) {
    int number = 0;
    for (const HostArray& values : hard_samples(type, size)) {
      SCOPED_TRACE(Type(type).name() + ", sample " + std::to_string(number++));
      check(values);
    }
  }
}

TEST(Moments, OfAWholeInput) {
  for_each_sample({f32, f64, i16}, full_run() ? many : 20'011, [](const HostArray& values) {
    EXPECT_TRUE(same(moments(queue(), upload(values)), true_moments(values, 1, all_in_one)));
  });
}

TEST(Moments, AMeanAlone) {
  for_each_sample({f64, i64}, 6007, [](const HostArray& values) {
    EXPECT_TRUE(same(mean(queue(), upload(values)), true_moments(values, 1, all_in_one).mean));
  });
  for (const HostArray& terms : hard_sums(f64)) {
    EXPECT_TRUE(same(mean(queue(), upload(terms)), true_moments(terms, 1, all_in_one).mean));
  }
}

TEST(Moments, OneAtATime) {
  const auto values = Array<float>(upload(numbers(f32, {1e7, 1e7 + 1, 1e7 + 2, 1e7 + 5})));
  EXPECT_EQ(count(queue(), values).get(), 4U);
  EXPECT_EQ(variance<double>(queue(), values, {.ddof = 1}).get(), 14.0 / 3);
  EXPECT_EQ(deviation(queue(), values).get(), static_cast<float>(std::sqrt(3.5)));
}

TEST(Moments, OfNothingAndOfWhatIsNotFinite) {
  for (const Scalar type : {f32, f64}) {
    std::vector<HostArray> all = hard_sums(type);
    all.emplace_back(type, 0);
    for (const HostArray& terms : all) {
      for (const HostArray& values : {terms, terms.size() != 0 ? spaced_out(terms, 20'011) : terms}) {
        EXPECT_TRUE(same(moments(queue(), upload(values)), true_moments(values, 1, all_in_one)));
      }
    }
  }
}

// Means of a few values often lie midway between two floats.
TEST(Moments, OfShortRowsAndOfColumns) {
  constexpr std::uint64_t width = 6;
  for_each_sample({f32}, 1000 * width, [](const HostArray& values) {
    EXPECT_TRUE(same(moments(queue(), upload(values), Segments::rows(1000, width), {.ddof = 1}),
                     true_moments(
                         values, 1000, [](std::uint64_t i) { return i / width; }, 1)));
    EXPECT_TRUE(same(
        reduce_segments(queue(), upload(values), Segments::columns(width, 1000), {.op = Reduction::mean}),
        true_moments(values, 1000, [](std::uint64_t i) { return i % 1000; }).mean));
  });
}

TEST(Moments, BetweenOffsetsWithoutNaN) {
  const HostArray offsets = numbers(i32, {0, 0, 50, 200, 201, 203, 206, 206, 5000, 6007, 6007});
  const auto segment_of = [&](std::uint64_t i) {
    std::uint64_t s = 0;
    while (offsets.bits(s + 1) <= i) ++s;
    return s;
  };
  for_each_sample({f64}, 6007, [&](const HostArray& whole) {
    const HostArray values = whole.type().is_float() ? with_nans(whole) : whole;
    EXPECT_TRUE(
        same(moments(queue(), skip_nan(upload(values)), Segments::by_offsets(upload(offsets)), {.ddof = 1}),
             true_moments(values, 10, unless_nan(values, segment_of), 1)));
  });
}

TEST(Moments, InRunsOfKeys) {
  HostArray keys(i32, 6007);
  const auto key_of = [](std::uint64_t i) {
    return i < 500 ? i : (i < 2000 ? 500 + (i - 500) / 3 : 1000 + (i - 2000) / 1500);
  };
  for (std::uint64_t i = 0; i < keys.size(); ++i) keys.set_bits(i, key_of(i));
  for_each_sample({f64}, keys.size(), [&](const HostArray& values) {
    const Selection runs =
        reduce_by_key(queue(), upload(keys), upload(values), {.op = Reduction::deviation, .type = f64});
    EXPECT_TRUE(same(runs.kept(1), true_moments(values, 1003, key_of, 0, f64).deviation));
  });
}

TEST(Moments, InFewBins) {
  for (const std::uint64_t bins : {3U, 1500U}) {
    const HostArray index = sample_indices(i32, 20'011, bins + 1, Skew::zipf);
    for_each_sample({f32, f64}, index.size(), [&](const HostArray& values) {
      EXPECT_TRUE(same(scatter_moments(queue(), upload(index), upload(values),
                                       {.bins = bins, .out_of_range = OutOfRange::drop}),
                       true_moments(values, bins, [&](std::uint64_t i) { return index.bits(i); })));
    });
  }
}

TEST(Moments, InRowsOfFewOrManyBinsWithoutNaN) {
  const HostArray values = with_nans(sample(f32, 3 * std::uint64_t{6007}, Spread::wide));
  for (const std::uint64_t bins : {20U, 9000U}) {
    const HostArray index = sample_indices(i32, 6007, bins + 5);
    const TrueMoments expected =
        true_moments(values, 3 * bins,
                     unless_nan(values, [&](std::uint64_t i) { return index.bits(i / 3) * 3 + i % 3; }), 1);
    ScatterOptions options = {.bins = bins, .columns = 3, .out_of_range = OutOfRange::drop, .ddof = 1};
    EXPECT_TRUE(same(scatter(queue(), upload(index), skip_nan(upload(values)), ScatterOp::variance, options),
                     expected.variance));
    if (bins == 20) {
      EXPECT_TRUE(same(scatter(queue(), upload(index), skip_nan(upload(values)), ScatterOp::count, options),
                       expected.count));
    }

    options.out_of_range = OutOfRange::error;
    std::uint64_t first_bad = 0;
    while (index.bits(first_bad) < bins) ++first_bad;
    EXPECT_TRUE(reports_bad_index(index, first_bad, [&] {
      scatter(queue(), upload(index), skip_nan(upload(values)), ScatterOp::variance, options).wait();
    }));
  }
}

TEST(Moments, AnIntegerMeanIsCutTowardsZero) {
  const Real least = lowest(i64);
  const AnyArray rows = upload(numbers(i64, {-7, 0, 7, 0, least, least + 1, largest(i64), largest(i64)}));
  EXPECT_TRUE(same(reduce_segments(queue(), rows, Segments::rows(4, 2), {.op = Reduction::mean, .type = i64}),
                   numbers(i64, {-3, 3, least + 1, largest(i64)})));
}

TEST(Moments, AnExtremeOfOnlyMissingFloatsIsNaN) {
  const AnyInput values =
      only_where(skip_nan(upload(numbers(f32, {not_a_number, 1, -infinity, not_a_number, 3, 2}))),
                 upload(numbers(u8, {1, 0, 1, 1, 1, 1})));
  const HostArray expected = numbers(f32, {not_a_number, -infinity, 3});
  EXPECT_TRUE(same(reduce_segments(queue(), values, Segments::rows(3, 2), {.op = Reduction::max}), expected));
  EXPECT_TRUE(same(reduce_segments(queue(), values, Segments::by_offsets(upload(numbers(i32, {0, 2, 4, 6}))),
                                   {.op = Reduction::max}),
                   expected));
  EXPECT_TRUE(
      same(scatter(queue(), upload(numbers(i32, {0, 0, 1, 1, 2, 2})), values, ScatterOp::max, {.bins = 3}),
           expected));
}

TEST(Moments, Misuse) {
  const AnyArray values = upload(sample(f32, 6));
  EXPECT_TRUE(refused("type", [&] { mean(queue(), values, {.type = i64}); }));
  EXPECT_TRUE(refused(
      "scan", [&] { scan_segments(queue(), values, Segments::rows(2, 3), {.op = Reduction::mean}); }));
  EXPECT_TRUE(refused("condition", [&] { (void)only_where(values, values); }));
  EXPECT_TRUE(refused("condition", [&] { (void)only_where(values, upload(sample(u8, 5))); }));
}

}  // namespace
}  // namespace cltally::test
