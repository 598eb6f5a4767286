// The jobs that OpenCL programmers write by hand, through the typed interface as a user would call it.
#include <numeric>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

TEST(Jobs, WeightedBincount) {
  const auto index = to_device(queue(), std::vector{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  const auto weights = to_device(queue(), std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ(bincount(queue(), index, weights).to_vector(), (std::vector<float>{1, 5, 9, 13, 17}));
}

TEST(Jobs, BincountOverSlidingWindows) {
  // Two 5x4 images, each with 3x2 placings of a 3x3 window.
  std::vector<int> index;
  std::vector<float> weights;
  for (int image = 0; image < 2; ++image) {
    for (int placing = 0; placing < 6; ++placing) {
      for (int cell = 0; cell < 9; ++cell) {
        index.push_back(20 * image + 4 * (placing / 2 + cell / 3) + placing % 2 + cell % 3);
        weights.push_back(cell % 3 == 0 ? 1.0F : 0.0F);
      }
    }
  }
  ASSERT_EQ(index.size(), 108U);
  const auto totals = bincount(queue(), to_device(queue(), index), to_device(queue(), weights), {.bins = 40});
  const HostArray image = numbers(f32, {1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 1, 1, 0, 0});
  EXPECT_TRUE(same(totals, image.cycled(40)));
}

TEST(Jobs, BoundedAppendToParallelArrays) {
  const HostArray weights = counting(f32, 4032, 0.5);
  const HostArray cells = counting(u32, 4032, 4'000'000'000);
  const GuardedOutput kept_weights(f32, 768);
  const GuardedOutput kept_cells(u32, 768);

  const Selection rays = select(
      queue(), upload(weights), "x > 0",
      {.columns = {{.into = kept_weights.view()}, {.from = upload(cells), .into = kept_cells.view()}}});

  EXPECT_EQ(rays.needed(), 4032U);
  EXPECT_EQ(rays.count(), 768U);
  EXPECT_TRUE(kept_weights.holds_only(weights.slice(0, 768)));
  EXPECT_TRUE(kept_cells.holds_only(cells.slice(0, 768)));
}

TEST(Jobs, HighestPointAndFilterInOnePass) {
  // Every z is negative, so 0 cannot serve as the lowest value. Whole x and y keep the edge test exact.
  constexpr std::uint64_t points = 5000;
  const HostArray ids = sample_indices(i32, 20'000, points, Skew::uniform, 1);
  const HostArray cloud = sample({i32, 4}, points);
  std::vector<cl_float4> xyz(points);
  for (std::uint64_t i = 0; i < points; ++i) {
    const auto lane = [&](std::uint64_t which) { return static_cast<float>(cloud.at(4 * i + which)); };
    xyz[i] = {{lane(0), lane(1), lane(2) - 200, 1000}};
  }
  const auto point = [&](Real id) { return xyz[static_cast<std::size_t>(id) - 1]; };
  HostArray heights(f32, ids.size());
  for (std::uint64_t i = 0; i < ids.size(); ++i) heights.set(i, point(ids.at(i)).s[2]);
  const auto inside = positions_where(ids, [&](Real id) {
    return point(id).s[0] > -50 && point(id).s[1] > -50 && point(id).s[0] + point(id).s[1] < 40;
  });

  const auto corners = to_device(queue(), std::vector<cl_float2>{{{-50, -50}}, {{90, -50}}, {{-50, 90}}});
  const Expression in_triangle(
      "left_of(t[0], t[1], x.xy) && left_of(t[1], t[2], x.xy) && left_of(t[2], t[0], x.xy)", {{"t", corners}},
      "bool left_of(float2 a, float2 b, float2 p) {\n"
      "  return (b.x - a.x) * (p.y - a.y) > (b.y - a.y) * (p.x - a.x);\n"
      "}");
  const AnyArray id_list = upload(ids);
  const auto step = argmax_and_select<float>(queue(), gather(to_device(queue(), xyz), id_list, {.base = 1}),
                                             "x.z", in_triangle, {.columns = {{.from = id_list}}});

  const std::uint64_t top = position_of(End::high, heights);
  const Extremum<float> highest = step.highest.get().value();
  EXPECT_EQ(highest.position, top);
  EXPECT_EQ(highest.id, ids.bits(top));
  EXPECT_EQ(highest.value, heights.at(top));
  ASSERT_GT(inside.size(), 1000U);
  EXPECT_TRUE(same(step.selection.kept(), ids.take(inside)));
}

TEST(Jobs, SumAtDifferentWorkGroupSizes) {
  std::vector<std::int64_t> values(1024);
  std::iota(values.begin(), values.end(), 1);
  for (const Queue& each : {queue(), tiny_queue()}) {
    EXPECT_EQ(sum(each, to_device(each, values)).get(), 524'800);
  }
}

TEST(Jobs, RunningSum) {
  HostArray steps(f64, 1000);
  for (std::uint64_t i = 0; i < 1000; ++i) steps.set(i, static_cast<double>(i) * (10.0 / 999));
  steps.set(999, 10);
  const Array<double> prefixes = scan(queue(), Array<double>(upload(steps)));
  EXPECT_TRUE(same(prefixes, exact_scan(steps)));
  EXPECT_EQ(prefixes.to_vector().back(), 5000);
}

}  // namespace
}  // namespace cltally::test
