#include <cmath>
#include <limits>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// Each edge as the type holds it, the values on either side, and the type's own extremes.
HostArray around(const Edges& edges, Scalar type) {
  std::vector<Real> centres{lowest(type), largest(type), 0};
  if (Type(type).is_float()) centres.insert(centres.end(), {-0.0L, infinity, -infinity, not_a_number});
  for (const double edge : edges.values()) {
    if (edge >= lowest(type) && edge <= largest(type)) centres.push_back(edge);
  }
  const HostArray held = numbers(type, centres);
  HostArray values(type, 3 * held.size());
  for (std::uint64_t i = 0; i < values.size(); ++i) values.set_bits(i, held.bits(i / 3) + i % 3 - 1);
  return values;
}

AssertionResult counts_exactly(const HostArray& values, const Edges& edges) {
  return same(histogram(queue(), upload(values), edges),
              exact_counts(bins_of({{values, edges.values()}}), HostArray(i64, edges.bins())))
         << "; " << values.type().name() << ", " << edges.bins() << " bins from " << edges.values().front()
         << " to " << edges.values().back();
}

TEST(Edges, EvenOnesAreThoseOfLinspace) {
  EXPECT_EQ(Edges::even(4, -1, 1).values(), (std::vector<double>{-1, -0.5, 0, 0.5, 1}));
  EXPECT_EQ(Edges::even(10, 0, 1).values().at(3), 0.30000000000000004);
  EXPECT_EQ(Edges::even(49, 0, 1).values().back(), 1);
  EXPECT_EQ(Edges::even(2, 3, 3).values(), (std::vector<double>{2.5, 3, 3.5}));
}

TEST(Edges, SpanTheValues) {
  const auto spanning = [](const std::vector<Real>& values) {
    return Edges::spanning(queue(), upload(numbers(f32, values)), 2).values();
  };
  EXPECT_EQ(spanning({3, -1, 2}), (std::vector<double>{-1, 1, 3}));
  EXPECT_EQ(spanning({3}), (std::vector<double>{2.5, 3, 3.5}));
  EXPECT_EQ(spanning({}), (std::vector<double>{0, 0.5, 1}));
  EXPECT_THROW(spanning({1, infinity}), UsageError);
}

TEST(Edges, SpanIntegersThatNoDoubleHolds) {
  const AnyArray values = upload(numbers(i64, {-two_to(60) - 1, two_to(60) + 1}));
  EXPECT_TRUE(same(histogram(queue(), values, Edges::spanning(queue(), values, 2)), numbers(i64, {1, 1})));
}

TEST(Edges, ImpossibleOnesAreRefused) {
  for (const auto& values : std::vector<std::vector<double>>{
           {}, {1}, {0, 2, 1, 3}, {1, 0}, {no_number, 1}, {0, no_number, 1}, {0, no_number}}) {
    EXPECT_TRUE(refused("edges", [&] { (void)Edges(values); }));
  }
  EXPECT_TRUE(refused("bins", [] { (void)Edges::even(0, 0, 1); }));
  EXPECT_THROW((void)Edges::even(4, 1, 0), UsageError);
  EXPECT_THROW((void)Edges::even(4, 0, unbounded), UsageError);
  EXPECT_THROW((void)Edges::even(4, no_number, 1), UsageError);
  EXPECT_THROW((void)Edges::even(UINT64_MAX, 0, 1), Error);
  EXPECT_THROW((void)Edges::even(std::uint64_t{1} << 40, 0, 1), Error);
}

TEST(Histogram, IntegersInBinsOfFractionalWidth) {
  EXPECT_TRUE(
      same(histogram(queue(), upload(numbers(i32, {2, 6, 7, 2, 3, 0, 2, 2, 6, 999})), Edges::even(7, 0, 12)),
           numbers(i64, {1, 5, 0, 2, 1, 0, 0})));
}

TEST(Histogram, AWholeNumberOnAnEdgeStartsItsBin) {
  for (const Scalar type : {i32, f32}) {
    EXPECT_TRUE(
        same(histogram(queue(), upload(counting(type, 126)), Edges::even(126, 0, 126)), filled(i64, 126, 1)));
  }
}

TEST(Histogram, TheLastBinIsClosedAndTheRestLeftOut) {
  const AnyArray values = upload(numbers(f32, {-1, -0.0L, 1, 2, 2.5, not_a_number, infinity, -infinity}));
  EXPECT_TRUE(same(histogram(queue(), values, Edges::even(2, 0, 2)), numbers(i64, {1, 2})));
  EXPECT_TRUE(same(histogram(queue(), values, Edges({-unbounded, 0, unbounded})), numbers(i64, {2, 5})));
  EXPECT_TRUE(same(histogram(queue(), values, Edges({0, 1, 1, 2, 2})), numbers(i64, {1, 0, 1, 1})));
  EXPECT_TRUE(same(histogram(queue(), values.slice(0, 0), Edges::even(2, 0, 2)), HostArray(i64, 2)));
}

TEST(Histogram, ComparesExactlyInEveryType) {
  const std::vector<Edges> hard{
      Edges::even(1, 0, 1),
      Edges::even(10, 0, 1),
      Edges::even(1000, -0.3, 77.7),
      Edges::even(70'001, -5, 1e6),
      Edges::even(100, 1, 1 + 1e-6),
      Edges::even(9, -1e-44, 1e-44),
      Edges::even(9, -1e-322, 1e-322),
      Edges::even(7, -1e300, 1e300),
      Edges::even(5, 1e300, 2e300),
      Edges::even(3, 0.25, 0.75),
      Edges::even(64, 0x1p62, 0x1p62 + 0x1p17),
      Edges({-0x1p63, -0x1p53, -128.5, -0.0, 0.1, 255, 0x1p24 + 1, 0x1p53, 0x1p63, 0x1p64}),
      Edges({-unbounded, -1e300, -1e-300, 1e-300, 65'505, 1e39, unbounded}),
      Edges({-3, -3, 1, 1, 1, 127, 127}),
  };
  const std::vector<Scalar> types = tests_usual_tuning() ? number_types : std::vector{i32, i64, f32, f64};
  for (const Scalar type : types) {
    for (const Edges& edges : hard) EXPECT_TRUE(counts_exactly(around(edges, type), edges));
  }
}

TEST(Histogram, WeightedAtAnySkew) {
  for_each_workload(1, [](const Workload& work) {
    const Edges edges = Edges::even(work.bins, 0.25, static_cast<double>(work.bins) - 1.5);
    const HostArray weights = sample(f32, work.index.size(), work.spread);
    EXPECT_TRUE(
        same(histogram(work.queue, work.upload(work.index), edges, {.weights = work.upload(weights)}),
             exact_bincount(bins_of({{work.index, edges.values()}}), weights, HostArray(f32, work.bins))));
  });
}

TEST(Histogram, TheLastAxisVariesFastest) {
  // The last two samples are outside on one axis only.
  const AnyArray x = upload(numbers(f32, {0, 0, 1, 1, 0, not_a_number}));
  const AnyArray y = upload(numbers(i32, {2, 2, 0, 3, 4, 0}));
  EXPECT_TRUE(same(histogram(queue(), {{x, Edges::even(2, 0, 2)}, {y, Edges::even(3, 0, 3)}}),
                   numbers(i64, {0, 0, 2, 1, 0, 1})));
}

TEST(Histogram, ThreeAxesWithColumnsAddedToAnOutput) {
  const std::vector<Edges> edges{Edges::even(13, -3, 2), Edges({-90, -7, 0, 1, 50}), Edges::even(5, -1, 4)};
  const std::vector<HostAxis> host{{sample(f32, many), edges[0].values()},
                                   {sample(i8, many), edges[1].values()},
                                   {sample(f64, many, Spread::narrow, 3), edges[2].values()}};
  std::vector<HistogramAxis> axes;
  axes.reserve(host.size());
  for (std::size_t a = 0; a < host.size(); ++a) axes.push_back({upload_at(a, host[a].values), edges[a]});
  const HostArray weights = sample(f32, 2 * many, Spread::wide, 4);
  const HostArray before = sample(f64, 2 * 13 * 4 * 5);
  EXPECT_TRUE(same(
      histogram_into(queue(), axes, upload(before), {.weights = upload(weights), .columns = 2, .add = true}),
      exact_rows(bins_of(host), weights, 2, before)));
}

TEST(Histogram, CountsInAChosenTypeOverwriteTheOutput) {
  const HostArray values = sample(f32, many);
  const Edges edges = Edges::even(10, -4, 4);
  const HostArray expected = exact_counts(bins_of({{values, edges.values()}}), HostArray(u32, 10));
  const GuardedOutput out(u32, 10);
  histogram_into(queue(), {{upload(values), edges}}, out.view());
  EXPECT_TRUE(out.holds_only(expected));
  EXPECT_TRUE(same(histogram(queue(), upload(values), edges, {.type = u32}), expected));
}

TEST(Histogram, MisuseIsRefused) {
  const Queue& q = queue();
  const AnyArray values = upload(counting(f32, 8));
  const HistogramAxis axis{values, Edges::even(4, 0, 8)};
  EXPECT_TRUE(refused("axes", [&] { histogram(q, std::vector<HistogramAxis>{}); }));
  EXPECT_TRUE(refused("axes", [&] { histogram(q, {axis, axis, axis, axis}); }));
  EXPECT_THROW(histogram(q, {axis, {values.slice(0, 7), axis.edges}}), UsageError);
  EXPECT_THROW(histogram(q, AnyArray(q, {f32, 2}, 4), axis.edges), UsageError);
  EXPECT_TRUE(refused("weights", [&] { histogram(q, values, axis.edges, {.weights = values.slice(0, 7)}); }));
  EXPECT_TRUE(refused("add", [&] { histogram(q, values, axis.edges, {.add = true}); }));
  EXPECT_TRUE(refused("out", [&] { histogram_into(q, {axis}, AnyArray(q, i64, 5)); }));
  EXPECT_TRUE(refused("out", [&] { histogram_into(q, {axis}, values.slice(0, 4)); }));
  // Their product is 2^66, which wraps to 0.
  const HistogramAxis fine{values, Edges::even(1U << 22U, 0, 8)};
  EXPECT_THROW(histogram(q, {fine, fine, fine}), Error);
}

}  // namespace
}  // namespace cltally::test
