#include <cmath>

#include "support/order_oracle.hpp"
#include "support/order_samples.hpp"

namespace cltally::test {
namespace {

struct Cube {
  std::uint64_t outer;
  std::uint64_t length;
  std::uint64_t inner;

  [[nodiscard]] std::vector<std::uint64_t> shape() const { return {outer, length, inner}; }
  [[nodiscard]] std::uint64_t size() const { return outer * length * inner; }
};

struct HostTop {
  HostArray values;
  HostArray positions;
};

HostTop first_of_rows(const HostArray& values, Cube cube, std::uint64_t k, bool descending,
                      bool skips_nan = false) {
  const std::uint64_t size = cube.outer * k * cube.inner;
  HostTop top = {filled(values.type(), size, skips_nan ? not_a_number : 0), filled(i64, size, -1)};
  const Members rows = rows_of(cube.outer, cube.length, cube.inner);
  const Members results = rows_of(cube.outer, k, cube.inner);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    std::vector<std::uint64_t> order = order_of(values, rows[r], descending);
    if (skips_nan) std::erase_if(order, [&](std::uint64_t j) { return std::isnan(values.at(rows[r][j])); });
    for (std::uint64_t rank = 0; rank < std::min<std::uint64_t>(k, order.size()); ++rank) {
      top.values.set_bits(results[r][rank], values.bits(rows[r][order[rank]]));
      top.positions.set(results[r][rank], order[rank]);
    }
  }
  return top;
}

AssertionResult finds_top(const Queue& on, const HostArray& values, Cube cube, std::uint64_t k,
                          bool lowest = false, bool skips_nan = false) {
  const AnyInput input = upload(values, on);
  const Top found = top_k(on, skips_nan ? skip_nan(input) : input, k, {cube.shape(), 1, lowest});
  const HostTop right = first_of_rows(values, cube, k, !lowest, skips_nan);
  AssertionResult verdict = same(found.positions, right.positions);
  if (verdict) verdict = same(found.values, right.values);
  return verdict << "; " << k << " of " << cube.outer << " x " << cube.length << " x " << cube.inner << " "
                 << values.type().name();
}

TEST(Ranking, TopOfWholeInputsAndAlongAxes) {
  for (const auto& [on, times] : scales()) {
    for (const Scalar type : some_of({i8, u32, i64, f16, f32, f64}, {f32})) {
      for (const std::uint64_t length : {1UL, 8UL, 61UL, 128 * times, 4001 * times}) {
        for (const Cube cube : {Cube{1, length, 1}, {3, length, 1}, {1, length, 2}}) {
          for (const HostArray& values : hard_orders(type, cube.size())) {
            for (const std::uint64_t k : {0UL, 1UL, 3UL, 16 * times, length}) {
              if (k > length) continue;
              ASSERT_TRUE(finds_top(on, values, cube, k, k == 3));
            }
          }
        }
      }
    }
  }
}

TEST(Ranking, LowestIntegersAreNotTakenForEmptyPlaces) {
  for (const std::uint64_t length : {7, 1001}) {
    HostArray values = filled(i64, 2 * length, lowest(i64));
    values.set(length - 1, 5);
    EXPECT_TRUE(finds_top(tiny_queue(), values, {2, length, 1}, 3));
  }
}

TEST(Ranking, AbsentElementsLeaveEmptyPlaces) {
  for (const std::uint64_t length : {6, 900}) {
    HostArray values = sample(f32, 3 * length);
    for (std::uint64_t i = 0; i < values.size(); ++i) {
      if (i < 2 * length - 2 || i % 3 == 0) values.set(i, not_a_number);
    }
    EXPECT_TRUE(finds_top(tiny_queue(), values, {3, length, 1}, 5, false, true));
    if (!full_run()) continue;
    EXPECT_TRUE(finds_top(tiny_queue(), values, {3, length, 1}, length, true, true));
  }
}

TEST(Ranking, SortsAlongAnAxis) {
  for (const Cube cube : {Cube{70, 3, 1}, {5, 33, 7}, {9, 128, 1}, {2, 300, 2}, {3, 0, 2}}) {
    for (const HostArray& values : hard_orders(f32, cube.size())) {
      for (const bool descending : {false, true}) {
        const AnyArray keys = upload(values, tiny_queue());
        const HostTop right = first_of_rows(values, cube, cube.length, descending);
        const GuardedOutput out(f32, cube.size(), 3, tiny_queue());
        sort_along_into(tiny_queue(), keys, cube.shape(), out.view(), {1, descending});
        ASSERT_TRUE(out.holds_only(right.values));
        ASSERT_TRUE(same(argsort_along(tiny_queue(), keys, cube.shape(), {-2, descending}), right.positions));
      }
    }
  }
}

TEST(Ranking, RefusesBadArguments) {
  const AnyArray values = upload(sample(f32, 12));
  EXPECT_TRUE(refused("k: 13 is more than the 12", [&] { top_k(queue(), values, 13); }));
  EXPECT_TRUE(refused("k: 4 is more than the 3", [&] { top_k(queue(), values, 4, {{3, 4}, 0}); }));
  EXPECT_TRUE(refused("axis", [&] { top_k(queue(), values, 1, {{3, 4}, 2}); }));
  EXPECT_TRUE(refused("shape", [&] { sort_along(queue(), values, {3, 5}); }));
  EXPECT_TRUE(refused("absent", [&] { sort_along(queue(), filter(values, "x > 0"), {3, 4}); }));
  EXPECT_TRUE(refused("overlaps", [&] { sort_along_into(queue(), values, {3, 4}, values); }));
}

TEST(Simulated, Rankings) {
  for (const Cube cube : {Cube{9, 7, 1}, {1, 271, 2}}) {
    const HostArray values = hard_orders(f32, cube.size())[1];
    EXPECT_TRUE(finds_top(tiny_queue(), values, cube, 3));
  }
  EXPECT_TRUE(finds_top(tiny_queue(), sample(f32, 130), {1, 130, 1}, 130));
}

}  // namespace
}  // namespace cltally::test
