// Plans of CSR matrices.
#include <algorithm>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

constexpr std::uint64_t pixels = 1009;

/// Its rows' lengths are skewed, so some are empty and some have many pieces.
struct Matrix {
  Matrix(std::uint64_t entries, std::uint64_t bins)
      : offsets(i32, bins + 1), rows(i32, entries), ids(sample_indices(i32, entries, pixels)) {
    const HostArray drawn = sample_indices(i32, entries, bins, Skew::zipf);
    std::vector<std::uint64_t> counts(bins);
    for (std::uint64_t i = 0; i < entries; ++i) ++counts[drawn.bits(i)];
    for (std::uint64_t bin = 0, entry = 0; bin < bins; offsets.set_bits(++bin, entry)) {
      for (std::uint64_t k = 0; k < counts[bin]; ++k) rows.set_bits(entry++, bin);
    }
  }

  [[nodiscard]] Plan plan(const std::optional<HostArray>& coefficients = {}) const {
    const Queue& q = tiny_queue();
    CsrOptions options;
    if (coefficients) options.coefficients = upload(*coefficients, q);
    return Plan::from_csr(q, upload(offsets, q), upload(ids, q), pixels, options);
  }

  HostArray offsets;
  /// Each entry's.
  HostArray rows;
  HostArray ids;
};

HostArray as(Scalar type, const HostArray& values) {
  HostArray converted(type, values.size());
  for (std::uint64_t i = 0; i < values.size(); ++i) converted.set(i, values.at(i));
  return converted;
}

TEST(CsrPlan, LongRowsOfRisingIdsAreCutIntoBlocks) {
  Matrix matrix(5003, 7);
  for (std::uint64_t entry = 0; entry < matrix.ids.size(); ++entry) {
    const std::uint64_t first = matrix.offsets.bits(matrix.rows.bits(entry));
    matrix.ids.set_bits(
        entry, (entry - first) * pixels / (matrix.offsets.bits(matrix.rows.bits(entry) + 1) - first));
  }
  const HostArray frame = sample(f32, pixels, Spread::wide);
  EXPECT_TRUE(same(matrix.plan()(upload(frame, tiny_queue())),
                   exact_bincount(matrix.rows, gathered(frame, matrix.ids), HostArray(f32, 7))));
}

TEST(CsrPlan, SumsEachRowsWeightsExactly) {
  for (const std::uint64_t bins : {30U, 3000U}) {
    const Matrix matrix(5003, bins);
    const Plan plan = matrix.plan();
    EXPECT_EQ(plan.size(), pixels);
    EXPECT_EQ(plan.bins(), bins);
    for (const Scalar type : some_of(number_types, {i32, f32, f64})) {
      for (const Spread spread : spreads) {
        HostArray frame = sample(type, pixels, spread);
        if (spread == Spread::outliers && Type(type).is_float())
          frame.set(7, type == f32 ? not_a_number : -infinity);
        const Type total = default_total(type);
        EXPECT_TRUE(same(plan(upload(frame, tiny_queue()), {.type = total}),
                         exact_bincount(matrix.rows, gathered(frame, matrix.ids), HostArray(total, bins))))
            << bins << " bins of " << Type(type).name() << ", " << describe(spread);
      }
    }
  }
}

TEST(CsrPlan, RowsOfEveryLengthAreExact) {
  constexpr std::uint64_t bins = 200;
  HostArray offsets(i32, bins + 1);
  HostArray rows(i32, bins * (bins - 1) / 2);
  for (std::uint64_t bin = 0, entry = 0; bin < bins; offsets.set_bits(++bin, entry)) {
    for (std::uint64_t k = 0; k < bin; ++k) rows.set_bits(entry++, bin);
  }
  const HostArray ids = sample_indices(i32, rows.size(), pixels);
  const Plan plan = Plan::from_csr(queue(), upload(offsets), upload(ids), pixels);
  for (const Scalar type : {i32, f32}) {
    for (const Spread spread : spreads) {
      const HostArray frame = sample(type, pixels, spread);
      EXPECT_TRUE(same(plan(upload(frame)),
                       exact_bincount(rows, gathered(frame, ids), HostArray(default_total(type), bins))))
          << Type(type).name() << ", " << describe(spread);
    }
  }
}

TEST(CsrPlan, ProductsHaveATypeThatHoldsBothFactors) {
  constexpr std::uint64_t bins = 30;
  const Matrix matrix(5003, bins);
  const HostArray coefficients = sample(f32, matrix.ids.size(), Spread::narrow, 8);
  const Plan plan = matrix.plan(coefficients);
  for (const auto& [type, product] : {std::pair{u16, f32}, {i32, f64}, {f32, f32}}) {
    const HostArray frame = sample(type, pixels, Spread::wide);
    const HostArray terms = products(coefficients, as(product, gathered(frame, matrix.ids)));
    EXPECT_TRUE(
        same(plan(upload(frame, tiny_queue())), exact_bincount(matrix.rows, terms, HostArray(product, bins))))
        << Type(type).name();
  }
}

TEST(CsrPlan, AddsRowsOfWeightsToATable) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 300;
  constexpr std::uint64_t columns = 12;
  const Matrix matrix(2003, bins);
  const HostArray coefficients = sample(f32, matrix.ids.size(), Spread::narrow, 8);
  const HostArray frames = sample(f32, pixels * columns, Spread::wide);
  const HostArray before = sample(f32, bins * columns);
  EXPECT_TRUE(same(matrix.plan(coefficients)
                       .apply_into(upload(frames, q), upload(before, q), {.columns = columns, .add = true}),
                   exact_rows(matrix.rows, products(coefficients, rows_at(frames, columns, matrix.ids)),
                              columns, before)));
}

TEST(CsrPlan, ChecksItsMatrixWhenMade) {
  const Queue& q = tiny_queue();
  const auto make = [&](const HostArray& offsets, const HostArray& ids, int base = 0) {
    return Plan::from_csr(q, upload(offsets, q), upload(ids, q), 3, {.base = base});
  };
  const HostArray ids = numbers(i32, {0, 2, 1});
  for (const auto& [offsets, position] : {std::pair{numbers(i32, {1, 2, 3}), 0U},
                                          {numbers(i32, {0, 2, 1, 3}), 2U},
                                          {numbers(i32, {0, 4, 3}), 1U},
                                          {numbers(i32, {0, 1, 2}), 2U}}) {
    EXPECT_TRUE(reports_bad_index(offsets, position, [&, &given = offsets] { make(given, ids); }));
  }
  const HostArray from_one = numbers(i32, {1, 3, 2});
  EXPECT_TRUE(reports_bad_index(from_one, 1, [&] { make(numbers(i32, {0, 3}), from_one); }));
  EXPECT_TRUE(refused("offsets", [&] { make(HostArray(i32, 0), ids); }));

  const AnyArray weights = upload(numbers(f32, {1, 2, 4}), q);
  EXPECT_TRUE(same(make(numbers(i32, {1, 3, 3, 4}), from_one, 1)(weights), numbers(f32, {5, 0, 2})));
  EXPECT_TRUE(same(make(HostArray(i32, 3), HostArray(i32, 0))(weights), HostArray(f32, 2)));
  EXPECT_TRUE(make(HostArray(i32, 1), HostArray(i32, 0))(weights).empty());
  EXPECT_TRUE(refused("weights", [&] { make(numbers(i32, {0, 3}), ids)(weights.slice(0, 2)); }));
}

}  // namespace
}  // namespace cltally::test
