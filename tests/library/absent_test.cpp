// An absent element takes no part, whichever input made it absent.
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/harness.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t size = 5003;
constexpr std::uint64_t bins = 40;

class Absent : public ::testing::Test {
 protected:
  [[nodiscard]] AnyArray device(const HostArray& array) const { return upload(array, on); }
  [[nodiscard]] AnyInput positive() const { return filter(device(values), "x > 0"); }

  /// `array` with `other` wherever positive() is absent.
  [[nodiscard]] HostArray replaced(HostArray array, Real other) const {
    for (const std::uint64_t i : positions_where(values, [](Real x) { return x <= 0; })) array.set(i, other);
    return array;
  }

  const Queue& on = tiny_queue();
  const HostArray values = sample(f32, size);
  const HostArray index = sample_indices(i32, size, bins, Skew::zipf);
};

TEST_F(Absent, ValuesDoNotCountTowardsAMean) {
  const HostArray means = exact_scatter(replaced(index, -1), values, ScatterOp::mean, {.bins = bins});
  const auto mean_of = [&](const AnyInput& input) {
    return scatter(on, device(index), input, ScatterOp::mean, {.bins = bins});
  };
  EXPECT_TRUE(same(mean_of(positive()), means));
  EXPECT_TRUE(
      same(mean_of(transform(zip({{"a", device(values)}, {"b", positive()}}, f32, "a"), f32, "x")), means));
}

TEST_F(Absent, ValuesAreNoExtremeOfABinOrARun) {
  EXPECT_TRUE(same(scatter(on, device(index), positive(), ScatterOp::argmin, {.bins = bins}),
                   exact_scatter(replaced(index, -1), values, ScatterOp::argmin, {.bins = bins})));
  EXPECT_TRUE(
      same(reduce_by_key(on, device(filled(i32, size, 7)), positive(), {.op = Reduction::min}).kept(1),
           extreme_of(End::low, replaced(values, infinity))));
}

TEST_F(Absent, SamplesFallInNoBinOnEitherAxis) {
  const std::vector<double> edges = {-4, 0, 1, 4};
  const HostArray present = replaced(values, not_a_number);
  const auto counts = [&](const HostArray& outer, const HostArray& inner) {
    return exact_counts(bins_of({{outer, edges}, {inner, edges}}), HostArray(i64, 9));
  };
  EXPECT_TRUE(same(histogram(on, {{positive(), Edges(edges)}, {device(index), Edges(edges)}}),
                   counts(present, index)));
  EXPECT_TRUE(same(histogram(on, {{device(index), Edges(edges)}, {positive(), Edges(edges)}}),
                   counts(index, present)));
}

TEST_F(Absent, IndicesAreNotOutOfRange) {
  const HostArray marked = replaced(index, -1);
  const AnyInput valid = filter(device(marked), "x >= 0");
  const HostArray sums = exact_bincount(marked, values, HostArray(f32, bins));
  EXPECT_TRUE(same(bincount(on, valid, device(values), {.bins = bins}), sums));
  EXPECT_TRUE(same(Plan(on, valid, {.bins = bins})(device(values)), sums));
}

TEST_F(Absent, CoefficientsLeaveOutEvenAnInfiniteWeight) {
  const Plan plan(on, device(numbers(i32, {0, 0, 1})),
                  {.bins = 2, .coefficients = filter(device(numbers(f32, {2, -1, -1})), "x > 0")});
  EXPECT_TRUE(same(plan(device(numbers(f32, {3, infinity, not_a_number}))), numbers(f32, {6, 0})));
}

TEST_F(Absent, AColumnOrAValueTakesItsRowWithIt) {
  const auto present = positions_where(values, [](Real x) { return x > 0; });
  const AnyInput positions = generate(size, u32, "i");
  const HostArray kept = counting(u32, size).take(present);
  const Selection selected = select(on, positions, "1", {.columns = {{}, {.from = positive()}}});
  EXPECT_TRUE(same(selected.kept(0), kept));
  EXPECT_TRUE(same(selected.kept(1), values.take(present)));
  EXPECT_TRUE(same(partition(on, positions, "0", {.columns = {{.from = positive()}}}).rest.kept(0),
                   values.take(present)));
  EXPECT_TRUE(same(sort_by_key(on, device(HostArray(u8, size)), positive()).values, values.take(present)));
}

}  // namespace
}  // namespace cltally::test
