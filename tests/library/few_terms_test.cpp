// Bins that have few terms each, whose sums are kept in doubles.
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

/// More than a GPU's group holds. With the second, only the bins that have terms are visited.
constexpr std::array bin_counts = {std::uint64_t{9001}, std::uint64_t{200'003}};

void expect_exact(const HostArray& index, const HostArray& weights, const HostArray& table) {
  const std::uint64_t bins = table.size();
  const AnyArray ids = upload(index);
  const AnyArray terms = upload(weights);
  EXPECT_TRUE(same(bincount_into(queue(), ids, terms, upload(table)),
                   exact_bincount(index, weights, HostArray(table.type(), bins))));
  EXPECT_TRUE(same(bincount_into(queue(), ids, terms, upload(table), {.add = true}),
                   exact_bincount(index, weights, table)));
  EXPECT_TRUE(same(scatter(queue(), ids, terms, ScatterOp::mean, {.bins = bins, .type = table.type()}),
                   exact_scatter(index, weights, ScatterOp::mean, {.bins = bins, .type = table.type()})));
}

TEST(FewTerms, HardSumsAreExactTogetherAndApart) {
  for (const Scalar type : some_of(float_types, {f32, f64})) {
    const std::vector<HostArray> lists = hard_sums(type);
    for (const std::uint64_t apart : {1U, 601U}) {
      HostArray index = sample_indices(i32, 9000, 8000);
      HostArray weights(type, index.size());
      for (std::uint64_t list = 0; list < lists.size(); ++list) {
        for (std::uint64_t k = 0; k < lists[list].size(); ++k) {
          const std::uint64_t position = (list * (apart == 1 ? 64 : 1) + k * apart) % index.size();
          index.set_bits(position, 8000 + list);
          weights.set_bits(position, lists[list].bits(k));
        }
      }
      for (const std::uint64_t bins : bin_counts) {
        SCOPED_TRACE(::testing::Message()
                     << Type(type).name() << ", " << apart << " apart, " << bins << " bins");
        expect_exact(index, weights, sample(type, bins, Spread::sparse, 5));
      }
    }
  }
}

TEST(FewTerms, EverySpreadIsExactAtAnySkew) {
  for (const Conversion pair : conversions({{f32, f32}, {f64, f64}})) {
    if (!Type(pair.total).is_float()) continue;
    std::size_t turn = 0;
    for (const Spread spread : spreads) {
      for (const std::uint64_t bins : bin_counts) {
        const Skew skew = skews.at(turn++ % 3 == 0 ? 1 : turn % skews.size());
        SCOPED_TRACE(::testing::Message() << describe(pair) << ", " << describe(spread) << ", "
                                          << describe(skew) << ", " << bins << " bins");
        expect_exact(sample_indices(i32, 9001, bins, skew), sample(pair.terms, 9001, spread),
                     sample(pair.total, bins, spread, 5));
      }
    }
  }
}

}  // namespace
}  // namespace cltally::test
