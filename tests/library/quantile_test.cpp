#include <cmath>
#include <numeric>

#include "support/order_oracle.hpp"
#include "support/order_samples.hpp"

namespace cltally::test {
namespace {

const std::vector<double> few = {0.5, 0, 1, 0.3, 0.999};
/// So many are found by sorting.
const std::vector<double> deciles = {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};

AssertionResult is_right_along(const Queue& on, const HostArray& values, std::uint64_t outer,
                               std::uint64_t inner, const std::vector<double>& q) {
  const std::uint64_t length = values.size() / outer / inner;
  return same(quantile(on, upload(values, on), q, {.segments = Segments::along({outer, length, inner}, {1})}),
              exact_quantiles(values, rows_of(outer, length, inner), q));
}

/// Segments of every class of length, with empty ones among them.
struct Ragged {
  Ragged(std::uint64_t times, const std::vector<std::uint64_t>& lengths, std::uint64_t count) {
    std::vector<Real> ends = {0};
    std::vector<Real> bins;
    for (std::size_t s = 0; s < count; ++s) {
      bins.insert(bins.end(), s < lengths.size() ? lengths[s] * times + s % 2 : s % 4, s);
      ends.push_back(bins.size());
    }
    offsets = numbers(u64, ends);
    index = numbers(i32, bins);
    members = bins_of(index, count);
  }

  HostArray offsets{u64, 0};
  HostArray index{i32, 0};
  Members members;
};

TEST(Quantile, OfWholeInputsAndAlongAxes) {
  for (const auto& [on, times] : scales()) {
    for (const Scalar type : some_of(number_types, {f32})) {
      for (const std::uint64_t length :
           {1UL, 2UL, 7UL, 8UL, 64UL, 65UL, 120 * times, 256 * times, 1001 * times, 3000 * times}) {
        for (const auto& [outer, inner] : {std::pair{1U, 1U}, {3, 1}, {2, 3}}) {
          for (const HostArray& values : hard_orders(type, outer * length * inner)) {
            ASSERT_TRUE(is_right_along(on, values, outer, inner, few))
                << Type(type).name() << ", " << outer << " x " << length << " x " << inner;
          }
        }
      }
    }
  }
}

TEST(Quantile, IsRoundedOnce) {
  for (const Scalar type : some_of(number_types, {f64, i64})) {
    for (const Spread spread : {Spread::narrow, Spread::full, Spread::ties, Spread::limb_edges}) {
      for (const std::uint64_t length : {2, 4}) {
        const HostArray values = sample(type, 400 * length, spread);
        ASSERT_TRUE(
            is_right_along(tiny_queue(), values, 400, 1, {0.5, 0.25, 0.1, 1.0 / 3, 0x1p-80, 1 - 0x1p-53}))
            << Type(type).name() << ", " << describe(spread);
      }
    }
  }
}

TEST(Quantile, FollowsNumPysIndexAndNeverOverflows) {
  const auto of = [](Scalar type, const std::vector<Real>& values, double q) {
    return download(quantile(tiny_queue(), upload(numbers(type, values), tiny_queue()), {q})).at(0);
  };
  // The double 0.2 is a little more than a fifth, but five times it rounds to 1.
  EXPECT_EQ(of(f64, {0, 1, 1e300L, 1e300L, 1e300L, 1e300L}, 0.2), 1);
  EXPECT_EQ(of(f64, {lowest(f64), largest(f64)}, 0.5), 0);
  EXPECT_EQ(of(f64, {0, two_to(1000)}, 0x1p-1074), two_to(-74));
  EXPECT_EQ(of(f64, {1, infinity}, -0.0), 1);
  EXPECT_EQ(of(f64, {1, infinity}, 0.5), infinity);
  EXPECT_TRUE(std::isnan(of(f64, {-infinity, infinity}, 0.5)));
  EXPECT_TRUE(std::isnan(of(f64, {}, 0.5)));
  EXPECT_EQ(of(i64, {lowest(i64), largest(i64)}, 0.5), -0.5);
}

TEST(Quantile, IntegersThatKeepTheirTypeRoundTowardsZero) {
  const HostArray pairs =
      numbers(i64, {1, 4, -4, -1, lowest(i64), largest(i64), largest(i64) - 2, largest(i64)});
  EXPECT_TRUE(
      same(quantile(tiny_queue(), upload(pairs, tiny_queue()), {0.5, 0x1p-70}, {Segments::rows(4, 2), i64}),
           numbers(i64, {2, -2, 0, largest(i64) - 1, 1, -3, lowest(i64) + 1, largest(i64) - 2})));
}

TEST(Quantile, BetweenOffsetsAndByBin) {
  for (const auto& [on, times] : scales()) {
    const Ragged ragged(times, {0, 3, 700, 1, 0, 40, 257, 9, 1100}, 300);
    const auto segments = Segments::by_offsets(upload(ragged.offsets, on));
    const std::vector<std::uint64_t> shuffle =
        order_of(sample(f32, ragged.index.size()), rows_of(1, ragged.index.size()).front());
    const AnyArray index = upload(ragged.index.take(shuffle), on);
    for (const Scalar type : some_of({u8, f16, f32, i64}, {f32})) {
      for (const HostArray& values : hard_orders(type, shuffle.size())) {
        for (const std::vector<double>& q : {few, deciles}) {
          const HostArray right = exact_quantiles(values, ragged.members, q);
          ASSERT_TRUE(same(scatter_quantile(on, index, upload(values.take(shuffle), on), q), right));
          if (!full_run() && q == deciles) continue;
          ASSERT_TRUE(same(quantile(on, upload(values, on), q, {segments}), right));
        }
      }
    }
  }
}

TEST(Quantile, BinNumbersOfOneToThreeBytes) {
  const HostArray values = sample(f32, 3000);
  for (const std::uint64_t bins : {256, 257, 65'536, 65'537}) {
    HostArray index = gathered(sample_indices(i32, 50, bins), sample_indices(i32, values.size(), 50));
    index.set(0, bins - 1);
    EXPECT_TRUE(same(scatter(tiny_queue(), upload(index, tiny_queue()), upload(values, tiny_queue()),
                             ScatterOp::median, {.bins = bins}),
                     exact_quantiles(values, bins_of(index, bins), {0.5})))
        << bins;
  }
}

TEST(Quantile, LeavesOutAbsentElements) {
  for (const std::uint64_t length : {6, 2000}) {
    HostArray values = sample(f32, 3 * length);
    for (std::uint64_t i = 0; i < values.size(); ++i) {
      if (i < length || i % 3 == 0) values.set(i, not_a_number);
    }
    Members rows = rows_of(3, length);
    for (auto& row : rows) std::erase_if(row, [&](std::uint64_t i) { return std::isnan(values.at(i)); });
    for (const std::vector<double>& q :
         full_run() ? std::vector{few, deciles} : std::vector<std::vector<double>>{few}) {
      EXPECT_TRUE(
          same(quantile(tiny_queue(), skip_nan(upload(values, tiny_queue())), q, {Segments::rows(3, length)}),
               exact_quantiles(values, rows, q)));
    }
  }
}

TEST(Quantile, WritesOnlyItsOutputAndBoundsItsScratch) {
  const HostArray values = sample(f32, many);
  const Queue own(QueueOptions{});
  const GuardedOutput out(f32, 2, 16, own);
  quantile_into(own, upload(values, own), {0.1, 0.9}, out.view());
  EXPECT_TRUE(out.holds_only(exact_quantiles(values, rows_of(1, many), {0.1, 0.9})));
  EXPECT_LE(own.usage().peak_scratch_bytes, 128U << 10U);
}

TEST(Quantile, ReportsBadArguments) {
  const Queue& on = tiny_queue();
  const AnyArray values = upload(sample(f32, 900), on);
  for (const double q : {-0.1, 1 + 0x1p-52, 50.0, std::nan("")}) {
    EXPECT_TRUE(refused("not from 0 to 1", [&] { quantile(on, values, {0.5, q}); })) << q;
  }
  EXPECT_TRUE(refused("type", [&] { median(on, values, {.type = i32}); }));
  EXPECT_TRUE(refused("overlaps", [&] { quantile_into(on, values, {0.5}, values.slice(0, 1)); }));
  EXPECT_TRUE(refused("segments", [&] { median(on, values, {Segments::rows(7, 7)}); }));
  const HostArray offsets = numbers(u64, {0, 900, 0, 900, 1e12L, 900});
  EXPECT_TRUE(reports_bad_index(
      offsets, 2, [&] { median(on, values, {Segments::by_offsets(upload(offsets, on))}).wait(); }));
  HostArray index = sample_indices(i32, 900, 300);
  index.set(77, -1);
  const auto by_bin = [&](OutOfRange rule) {
    return scatter(on, upload(index, on), values, ScatterOp::median, {.bins = 300, .out_of_range = rule});
  };
  EXPECT_TRUE(reports_bad_index(index, 77, [&] { by_bin(OutOfRange::error).wait(); }));
  EXPECT_TRUE(same(by_bin(OutOfRange::drop), exact_quantiles(download(values), bins_of(index, 300), {0.5})));
}

TEST(Simulated, Quantiles) {
  const Queue& on = tiny_queue();
  for (const std::uint64_t length : {5, 301}) {
    EXPECT_TRUE(is_right_along(on, sample(f32, 2 * length), 2, 1, {0.5}));
    EXPECT_TRUE(is_right_along(on, hard_orders(f32, 2 * length)[1], 1, 2, {0.5}));
  }
  const Ragged ragged(1, {0, 40, 270}, 44);
  const HostArray values = sample(f32, ragged.index.size());
  EXPECT_TRUE(same(scatter_quantile(on, upload(ragged.index, on), upload(values, on), {0.3}),
                   exact_quantiles(values, ragged.members, {0.3})));
}

}  // namespace
}  // namespace cltally::test
