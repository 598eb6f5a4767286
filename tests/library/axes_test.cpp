// Reductions and scans along any axes of any view, against one oracle call for each result.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/variables.hpp"

namespace cltally::test {
namespace {

using Shape = std::vector<std::uint64_t>;
using Places = std::vector<std::uint64_t>;

std::uint64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

/// Where each element of a view lies, in C order.
Places places_of(const Layout& layout) {
  Places places(count_of(layout.shape));
  for (std::uint64_t i = 0; i < places.size(); ++i) {
    places[i] = layout.first + (layout.strides.empty() ? i : 0);
    std::uint64_t rest = i;
    for (std::size_t d = layout.strides.size(); d-- > 0; rest /= layout.shape[d]) {
      places[i] += rest % layout.shape[d] * static_cast<std::uint64_t>(layout.strides[d]);
    }
  }
  return places;
}

struct Case {
  Layout layout;
  std::vector<int> axes;

  [[nodiscard]] Segments segments() const { return Segments::along(layout.shape, axes); }
  [[nodiscard]] std::uint64_t reach() const {
    const Places places = places_of(layout);
    return places.empty() ? 0 : *std::ranges::max_element(places) + 1;
  }

  /// For each result, the positions of its terms in the view.
  [[nodiscard]] std::vector<Places> runs() const {
    std::vector<Places> all(segments().count());
    for (std::uint64_t i = 0; i < count_of(layout.shape); ++i) {
      std::uint64_t result = 0;
      std::uint64_t scale = 1;
      std::uint64_t rest = i;
      for (std::size_t d = layout.shape.size(); d-- > 0; rest /= layout.shape[d]) {
        if (std::ranges::count(axes, static_cast<int>(d)) != 0) continue;
        result += rest % layout.shape[d] * scale;
        scale *= layout.shape[d];
      }
      all[result].push_back(i);
    }
    return all;
  }
};

std::string describe(const Case& each) {
  return ::testing::PrintToString(std::tuple(each.layout.shape, each.layout.strides, each.axes));
}

/// Between them they reach every engine, with and without pieces and bands.
std::vector<Case> cases() {
  return {{{{3000, 3}}, {1}},
          {{{3000, 3}}, {0}},
          {{{3, 3000}}, {0}},
          {{{3, 9001}}, {1}},
          {{{301, 64}}, {1}},
          {{{301, 67}}, {1}},
          {{{301, 67}}, {0}},
          {{{11, 260}}, {0}},
          {{{27, 259}}, {0}},
          {{{75, 260}}, {0}},
          {{{1100, 35}}, {0}},
          {{{7, 130, 33}}, {1}},
          {{{9, 5, 640}}, {0, 2}},
          {{{90, 50, 2}}, {0, 2}},
          {{{67, 301}, {1, 67}}, {0}},
          {{{67, 301}, {1, 67}}, {1}},
          {{{40, 100}, {-203, 2}, 8000}, {1}},
          {{{40, 100}, {103, 1}, 2}, {0, 1}},
          {{{2, 1301}, {3, 7}}, {1}},
          {{{70, 3, 21}}, {0, 2}},
          {{{30, 2, 21}, {150, 70, 3}}, {0, 2}},
          {{{50, 70}, {0, 1}}, {0}},
          {{{50, 70}, {1, 0}}, {0}},
          {{{1, 5, 1}}, {}},
          {{{4, 0}}, {1}},
          {{{4, 0}}, {0}}};
}

template <class Oracle>
HostArray each_result(const Case& each, const HostArray& stored, Type type, Oracle oracle) {
  const HostArray seen = stored.take(places_of(each.layout));
  const std::vector<Places> runs = each.runs();
  HostArray results(type, runs.size());
  for (std::uint64_t r = 0; r < runs.size(); ++r) results.set_bits(r, oracle(seen.take(runs[r])));
  return results;
}

HostArray each_sum(const Case& each, const HostArray& stored) {
  return each_result(each, stored, default_total(stored.type()),
                     [](const HostArray& run) { return exact_sum(run).bits(0); });
}

HostArray each_scan(const Case& each, const HostArray& stored, bool exclusive = false) {
  const HostArray seen = stored.take(places_of(each.layout));
  HostArray prefixes(default_total(stored.type()), seen.size());
  for (const Places& run : each.runs()) {
    const HostArray own = exact_scan(seen.take(run), {.exclusive = exclusive});
    for (std::uint64_t k = 0; k < run.size(); ++k) prefixes.set_bits(run[k], own.bits(k));
  }
  return prefixes;
}

/// The tiny tuning has small tiles and floats in place of doubles; the other has what users get.
template <class Body>
void for_each_case(const std::vector<Scalar>& types, Body body) {
  for (const Scalar type : some_of(number_types, types)) {
    for (const Case& each : cases()) {
      for (const Spread spread : {Spread::narrow, Spread::full, Spread::cancelling}) {
        if (spread != Spread::narrow && !Type(type).is_float()) continue;
        SCOPED_TRACE(describe(each) + " of " + Type(type).name() + ", " + test::describe(spread));
        const HostArray stored = sample(type, each.reach(), spread);
        for (const Queue* on : {&queue(), &tiny_queue()}) {
          // Each class of shape compiles a program, which takes a CPU's driver a second or more.
          if (on == &tiny_queue() && !full_run() && (type != f32 || !each.layout.strides.empty())) continue;
          body(*on, each, stored, view(upload(stored, *on), each.layout));
        }
      }
    }
  }
}

TEST(Axes, Sums) {
  for_each_case({f32, f64},
                [](const Queue& on, const Case& each, const HostArray& stored, const AnyInput& seen) {
                  EXPECT_TRUE(same(reduce_segments(on, seen, each.segments()), each_sum(each, stored)));
                });
}

TEST(Axes, Scans) {
  for_each_case({f32}, [](const Queue& on, const Case& each, const HostArray& stored, const AnyInput& seen) {
    EXPECT_TRUE(same(scan_segments(on, seen, each.segments()), each_scan(each, stored)));
  });
}

TEST(Axes, ExtremesAndTheirPositions) {
  for_each_case({i16}, [](const Queue& on, const Case& each, const HostArray& stored, const AnyInput& seen) {
    if (stored.size() == 0) return;
    const auto least = [](const HostArray& run) { return extreme_of(End::low, run).bits(0); };
    const auto highest = [](const HostArray& run) { return position_of(End::high, run); };
    EXPECT_TRUE(same(reduce_segments(on, seen, each.segments(), {.op = Reduction::min}),
                     each_result(each, stored, stored.type(), least)));
    EXPECT_TRUE(same(reduce_segments(on, seen, each.segments(), {.op = Reduction::argmax}),
                     each_result(each, stored, i64, highest)));
  });
}

TEST(Axes, OperatorsKeepTheOrderOfTheView) {
  for (const Case& each : cases()) {
    HostArray stored = counting(u32, each.reach(), 1);
    for (std::uint64_t i = 0; i < stored.size(); ++i) stored.set(i, i % 7 < 3 ? 0 : stored.at(i));
    const auto last = [](const HostArray& run) {
      std::uint64_t found = 0;
      for (std::uint64_t k = 0; k < run.size(); ++k) found = run.bits(k) != 0 ? run.bits(k) : found;
      return found;
    };
    const AnyInput seen = view(upload(stored, tiny_queue()), each.layout);
    EXPECT_TRUE(
        same(reduce_segments(tiny_queue(), seen, each.segments(), {.op = Operator("b != 0 ? b : a", "0")}),
             each_result(each, stored, u32, last)))
        << describe(each);
  }
}

TEST(Axes, NonfiniteTermsStayInTheirOwnResults) {
  for (const Scalar type : {f32, f64}) {
    for (const int axis : {0, 1}) {
      const Case each = {{{301, 67}}, {axis}};
      HostArray stored = sample(type, each.reach());
      stored.set(67 * 5 + 3, not_a_number);
      stored.set(67 * 9 + 7, infinity);
      stored.set(67 * 9 + 60, -infinity);
      stored.set(67 * 200 + 60, -infinity);
      // These overflow on the way, and must not pass for an infinity.
      for (const std::uint64_t i : {67 * 20 + 20, 67 * 20 + 21, 67 * 21 + 20}) stored.set(i, largest(type));
      for (const std::uint64_t i : {67 * 20 + 40, 67 * 250 + 20}) stored.set(i, lowest(type));
      EXPECT_TRUE(same(reduce_segments(queue(), upload(stored), each.segments()), each_sum(each, stored)));
      EXPECT_TRUE(same(scan_segments(queue(), upload(stored), each.segments()), each_scan(each, stored)));
    }
  }
}

TEST(Axes, FusedAndBroadcastInputs) {
  const Case each = {{{7, 130, 33}}, {1}};
  const HostArray values = sample(i32, each.reach());
  const HostArray weights = counting(i32, 130);
  HostArray products(i32, values.size());
  for (std::uint64_t i = 0; i < values.size(); ++i) products.set(i, values.at(i) * weights.at(i / 33 % 130));
  const AnyInput spread = view(upload(weights), {each.layout.shape, {0, 1, 0}});
  const AnyInput fused = zip({{"v", upload(values)}, {"w", spread}}, i32, "v * w");
  EXPECT_TRUE(same(reduce_segments(queue(), fused, each.segments()), each_sum(each, products)));
  EXPECT_TRUE(same(sum(queue(), fused), exact_sum(products)));
}

TEST(Axes, ManyAxesThatCannotBeJoined) {
  const Case each = {{{2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 2}}, {1, 3, 5, 7, 9}};
  const HostArray stored = sample(i32, each.reach());
  EXPECT_TRUE(same(reduce_segments(queue(), upload(stored), each.segments()), each_sum(each, stored)));
}

TEST(Axes, WholeViews) {
  const Layout transposed = {{67, 301}, {1, 67}};
  const HostArray stored = sample(f32, 67 * 301);
  const HostArray seen = stored.take(places_of(transposed));
  const AnyInput input = view(upload(stored), transposed);
  EXPECT_TRUE(same(sum(queue(), input), exact_sum(seen)));
  EXPECT_TRUE(same(scan(queue(), input), exact_scan(seen)));
  EXPECT_TRUE(is_extreme(End::high, max(queue(), input), seen));
  EXPECT_TRUE(is_extreme(End::high, argmax(queue(), input), seen));
}

TEST(Axes, StridedOutputsLeaveTheGapsAlone) {
  const Case each = {{{7, 130, 33}}, {1}};
  const HostArray stored = sample(f32, each.reach());
  const auto placed = [](const HostArray& results, const Layout& layout, HostArray whole) {
    const Places places = places_of(layout);
    for (std::uint64_t i = 0; i < places.size(); ++i) whole.set_bits(places[i], results.bits(i));
    return whole;
  };
  const HostArray before = filled(f32, 2 * stored.size(), -7);
  const Layout sums = {{7, 1, 33}, {2, 0, -20}, 700};
  EXPECT_TRUE(
      same(reduce_segments_into(queue(), upload(stored), each.segments(), upload(before), {.layout = sums}),
           placed(each_sum(each, stored), sums, before)));
  const Layout prefixes = {{7, 130, 33}, {2, 14, 14 * 130}, 1};
  EXPECT_TRUE(same(scan_segments_into(queue(), upload(stored), each.segments(), upload(before),
                                      {.exclusive = true, .layout = prefixes}),
                   placed(each_scan(each, stored, true), prefixes, before)));
}

TEST(Axes, ResultsAreTransposedIntoTheOutputsOrder) {
  // The innermost axis is short, long, backwards or folded, and tiles end within both of their sides.
  const std::vector<Case> transposed = {{{{131, 37, 3}, {1, 131, 4847}}, {2}},
                                        {{{3, 5, 301}, {1, 3, 15}}, {1}},
                                        {{{301, 2, 9}, {-1, 310, 700}, 300}, {1}},
                                        {{{5, 70, 11}, {1, 5, 350}}, {0}},
                                        {{{3, 7, 2, 67, 9}, {8442, 2, 1, 14, 938}}, {2}},
                                        {{{3, 2, 2001}, {1, 3, 6}}, {2}},
                                        {{{3, 41, 2, 19}, {1, 6, 3, 246}}, {0, 2}}};
  const Queue& on = tiny_queue();
  for (const Case& each : transposed) {
    SCOPED_TRACE(describe(each));
    const HostArray stored = sample(f32, each.reach(), Spread::cancelling);
    const AnyInput seen = view(upload(stored, on), each.layout);
    EXPECT_TRUE(same(reduce_segments(on, seen, each.segments()), each_sum(each, stored)));
    if (each.axes.size() == 1) {
      EXPECT_TRUE(same(scan_segments(on, seen, each.segments()), each_scan(each, stored)));
      continue;
    }
    // Positions count along the folded axes in the view's order, which is not that of memory.
    EXPECT_TRUE(same(
        reduce_segments(on, seen, each.segments(), {.op = Reduction::argmax}),
        each_result(each, stored, i64, [](const HostArray& run) { return position_of(End::high, run); })));
  }

  const Case dense = {{{19, 2, 45}}, {1}};
  const HostArray stored = sample(f32, dense.reach());
  const Layout turned = {{19, 45}, {-2, 41}, 37};
  HostArray expected = sample(f32, 45 * 41, Spread::narrow, 5);
  const AnyArray out = upload(expected, on);
  const HostArray sums = each_sum(dense, stored);
  const Places places = places_of(turned);
  for (std::uint64_t k = 0; k < places.size(); ++k) expected.set_bits(places[k], sums.bits(k));
  reduce_segments_into(on, upload(stored, on), dense.segments(), out, {.layout = turned});
  EXPECT_TRUE(same(out, expected));
}

TEST(Axes, ScansInPlaceThroughAView) {
  const Case each = {{{67, 301}, {1, 67}}, {1}};
  for (const Spread spread : {Spread::narrow, Spread::cancelling}) {
    const HostArray stored = sample(f32, each.reach(), spread);
    const AnyArray array = upload(stored);
    const AnyArray done = scan_segments_into(queue(), view(array, each.layout), each.segments(), array,
                                             {.layout = each.layout});
    EXPECT_TRUE(same(download(done).take(places_of(each.layout)), each_scan(each, stored)));
  }
}

TEST(Axes, ShapesShareAFewPrograms) {
  const AnyArray values = upload(sample(f32, many));
  const std::uint64_t before = queue().usage().programs_compiled;
  for (std::uint64_t columns = 3; columns < 5000; columns += 1 + columns / 4) {
    const std::uint64_t rows = many / columns;
    reduce_segments(queue(), values.slice(0, rows * columns), Segments::columns(rows, columns)).wait();
  }
  // Two classes of shape, each with its fallback.
  EXPECT_LE(queue().usage().programs_compiled - before, 4U);
}

TEST(Axes, ImpossibleAxesAndLayoutsAreRefused) {
  const AnyArray values = upload(sample(f32, 12));
  const AnyArray out(queue(), f32, 12);
  const auto into = [&](const Layout& layout) {
    reduce_segments_into(queue(), values, Segments::rows(3, 4), out, {.layout = layout});
  };
  EXPECT_TRUE(refused("no axis 2", [] { (void)Segments::along({3, 4}, {2}); }));
  EXPECT_TRUE(refused("repeated", [] { (void)Segments::along({3, 4}, {1, -1}); }));
  EXPECT_TRUE(refused("shape", [] { (void)Segments::along({1ULL << 40U, 1ULL << 40U}, {0}); }));
  EXPECT_TRUE(refused("outside", [&] { (void)view(values, {{3, 4}, {4, 1}, 1}); }));
  EXPECT_TRUE(refused("outside", [&] { (void)view(values, {{3}, {INT64_MIN}, 11}); }));
  EXPECT_TRUE(refused("strides", [&] { (void)view(values, {{3, 4}, {1}}); }));
  EXPECT_TRUE(refused("over each other", [&] { into({{3}, {0}}); }));
  EXPECT_TRUE(refused("not the result's", [&] { into({{4}, {2}}); }));
  EXPECT_TRUE(refused("outside", [&] { into({{3}, {6}}); }));
  EXPECT_TRUE(refused("overlaps", [&] {
    scan_segments_into(queue(), view(values, {{4, 3}, {1, 4}}), Segments::rows(4, 3), values);
  }));
  EXPECT_TRUE(refused(
      "argmax", [&] { scan_segments(queue(), values, Segments::rows(3, 4), {.op = Reduction::argmax}); }));
}

}  // namespace
}  // namespace cltally::test
