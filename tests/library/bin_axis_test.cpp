// An index for each element along an axis.
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t bins = 7;

/// For an index of shape (outer, along, inner), each element's bin among all, and its position along the
/// axis.
std::pair<HostArray, HostArray> coordinates(const HostArray& index, std::uint64_t along,
                                            std::uint64_t inner) {
  HostArray cells(i32, index.size());
  HostArray positions(i32, index.size());
  for (std::uint64_t i = 0; i < index.size(); ++i) {
    cells.set_bits(i, (i / inner / along * bins + index.bits(i)) * inner + i % inner);
    positions.set_bits(i, i / inner % along);
  }
  return {cells, positions};
}

TEST(BinAxis, EachIndexReplacesOneCoordinate) {
  const Queue& q = tiny_queue();
  const std::vector<std::uint64_t> shape = {11, 13, 17};
  const HostArray index = sample_indices(i32, 11 * 13 * 17, bins);
  const HostArray values = sample(f32, index.size(), Spread::wide);
  for (const auto& [axis, inner] : {std::pair{0U, 13U * 17}, {1U, 17U}, {2U, 1U}}) {
    const auto [cells, positions] = coordinates(index, shape[axis], inner);
    const std::uint64_t size = index.size() / shape[axis] * bins;
    EXPECT_TRUE(
        same(bincount(q, upload(index, q), upload(values, q), {.bins = bins, .shape = shape, .axis = axis}),
             exact_bincount(cells, values, HostArray(f32, size))));
    HostArray first = exact_scatter(cells, values, ScatterOp::argmax, {.bins = size});
    for (std::uint64_t k = 0; k < size; ++k) {
      if (first.at(k) >= 0) first.set(k, positions.at(first.bits(k)));
    }
    EXPECT_TRUE(same(scatter(q, upload(index, q), upload(values, q), ScatterOp::argmax,
                             {.bins = bins, .shape = shape, .axis = axis}),
                     first));
  }
}

TEST(BinAxis, ABoostingHistogramSharesEachRowsWeightsAndPicksRows) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t samples = 503;
  constexpr std::uint64_t features = 5;
  const HostArray index = sample_indices(u8, samples * features, bins);
  const HostArray pairs = sample(f32, samples * 2, Spread::wide);
  const HostArray rows = sample_indices(i32, 200, samples);
  const auto [cells, positions] = coordinates(index, samples, features);
  const HostArray weights = rows_at(pairs, 2, positions);
  const HostArray zeros(f32, bins * features * 2);
  BincountOptions options = {.columns = 2, .shape = {samples, features}};
  EXPECT_TRUE(
      same(bincount(q, upload(index, q), upload(pairs, q), options), exact_rows(cells, weights, 2, zeros)));
  options.rows = upload(rows, q);
  options.bins = bins;
  const HostArray picked =
      exact_rows(rows_at(cells, features, rows), rows_at(weights, 2 * features, rows), 2, zeros);
  EXPECT_TRUE(same(bincount(q, upload(index, q), upload(pairs, q), options), picked));
  EXPECT_TRUE(same(bincount(q, upload(index, q), upload(weights, q), options), picked));

  const HostArray bad_rows = numbers(i32, {0, samples});
  options.rows = upload(bad_rows, q);
  EXPECT_TRUE(reports_bad_index(bad_rows, 1,
                                [&] { bincount(q, upload(index, q), upload(pairs, q), options).wait(); }));
}

TEST(BinAxis, ABadIndexDoesNotReachItsNeighboursBins) {
  const Queue& q = tiny_queue();
  HostArray index = sample_indices(i32, 3 * 500, bins);
  index.set(777, bins);
  const HostArray before = sample(f32, 3 * bins);
  const AnyArray table = upload(before, q);
  EXPECT_TRUE(reports_bad_index(index, 777, [&] {
    bincount_into(q, upload(index, q), upload(sample(f32, index.size()), q), table,
                  {.add = true, .shape = {3, 500}, .axis = 1})
        .wait();
  }));
  EXPECT_TRUE(same(table, before));
}

TEST(BinAxis, ShapesThatDoNotFitAreRefused) {
  const AnyArray index = upload(counting(i32, 6));
  EXPECT_TRUE(refused("shape", [&] { bincount(queue(), index, {.shape = {2, 4}}); }));
  EXPECT_TRUE(refused("shape", [&] {
    bincount(queue(), index, {.shape = {(std::uint64_t{1} << 63U) + 3, 2}});
  }));
  EXPECT_TRUE(refused("axis", [&] { bincount(queue(), index, {.shape = {2, 3}, .axis = 2}); }));
  EXPECT_TRUE(refused("weights", [&] { bincount(queue(), index, index.slice(0, 3), {.shape = {2, 3}}); }));
  EXPECT_TRUE(refused("out", [&] {
    bincount_into(queue(), index, AnyArray(queue(), i64, 7), {.shape = {2, 3}});
  }));
}

}  // namespace
}  // namespace cltally::test
