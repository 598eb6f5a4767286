// The convex hull of a million points, by Quickhull. For each edge, one pass finds the farthest point outside
// it and drops the points that are not outside. Whole coordinates keep every test exact.
#include <algorithm>
#include <cltally/select.hpp>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "run_example.hpp"

namespace {

using Point = cl_int2;
/// Counter-clockwise from the leftmost point, as (x, y).
using Hull = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// Coordinates lie between 0 and 2^20.
std::vector<Point> points_in_a_disc(std::size_t count) {
  constexpr int radius = (1 << 19) - 1;
  std::mt19937 random(1);
  std::vector<Point> points;
  while (points.size() < count) {
    const Point point = {{static_cast<int>(random() >> 12), static_cast<int>(random() >> 12)}};
    if (std::hypot(point.s[0] - radius, point.s[1] - radius) < radius) points.push_back(point);
  }
  return points;
}

/// Twice the area of the triangle, which is positive if p lies to the right of the line from a to b.
constexpr const char* outside = R"(
long outside(int2 a, int2 b, int2 p) {
  return (long)(b.y - a.y) * (p.x - a.x) - (long)(b.x - a.x) * (p.y - a.y);
})";

class Quickhull {
 public:
  Quickhull(const cltally::Queue& queue, const std::vector<Point>& points)
      : queue_(queue), points_(points), on_device_(cltally::to_device(queue, points)) {}

  Hull find() {
    const auto rank = cltally::transform<std::int64_t>(on_device_, "x.x * (1L << 20) + x.y");
    const Point left = points_[cltally::argmin(queue_, rank).get().value().position];
    const Point right = points_[cltally::argmax(queue_, rank).get().value().position];
    std::vector<cl_uint> ids(points_.size());
    std::iota(ids.begin(), ids.end(), 0);
    const auto all = cltally::to_device(queue_, ids);
    Hull hull;
    add_corners(left, right, all, hull);
    add_corners(right, left, all, hull);
    return hull;
  }

 private:
  /// Adds the corners from a up to, but not including, b.
  void add_corners(Point a, Point b, const cltally::AnyArray& ids, Hull& hull) {
    // Arguments change the edge without compiling a new kernel. Among equally far points, x picks a corner.
    const std::vector<cltally::Argument> edge = {{"a", a}, {"b", b}};
    const auto [farthest, beyond] = cltally::argmax_and_select<std::int64_t>(
        queue_, cltally::gather(on_device_, ids), {"outside(a, b, x) * (1L << 20) + x.x", edge, outside},
        {"outside(a, b, x) > 0", edge, outside}, {.columns = {{.from = ids}}});
    if (beyond.count() == 0) {
      hull.emplace_back(a.s[0], a.s[1]);
      return;
    }
    const Point corner = points_[farthest.get().value().id.value()];
    add_corners(a, corner, beyond.kept(), hull);
    add_corners(corner, b, beyond.kept(), hull);
  }

  cltally::Queue queue_;
  const std::vector<Point>& points_;
  cltally::Array<Point> on_device_;
};

/// The check: Andrew's monotone chain, on the host.
Hull serial_hull(const std::vector<Point>& points) {
  Hull sorted;
  for (const Point& point : points) sorted.emplace_back(point.s[0], point.s[1]);
  std::ranges::sort(sorted);
  Hull hull;
  for (int side = 0; side < 2; ++side) {
    const std::size_t start = hull.size();
    for (const auto& [x, y] : sorted) {
      while (hull.size() >= start + 2) {
        const auto [ax, ay] = hull[hull.size() - 2];
        const auto [bx, by] = hull.back();
        if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
        hull.pop_back();
      }
      hull.emplace_back(x, y);
    }
    hull.pop_back();
    std::ranges::reverse(sorted);
  }
  return hull;
}

bool compare_hulls() {
  const std::vector<Point> points = points_in_a_disc(1'000'000);
  const Hull hull = Quickhull(cltally::Queue(), points).find();
  std::printf("the hull of %zu points has %zu corners\n", points.size(), hull.size());
  return hull == serial_hull(points);
}

}  // namespace

int main() { return run_example(compare_hulls); }
