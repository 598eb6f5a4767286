#include <future>
#include <utility>
#include <vector>

#include "support/binning_oracle.hpp"
#include "support/raw_opencl.hpp"
#include "support/workloads.hpp"

namespace cltally::test {
namespace {

/// The workloads, and each of their bin counts once more with clustered indices.
void for_each_index(std::uint64_t columns, const std::function<void(const Workload&)>& check) {
  std::uint64_t last_bins = 0;
  for_each_workload(columns, [&](const Workload& work) {
    check(work);
    if (std::exchange(last_bins, work.bins) == work.bins) return;
    SCOPED_TRACE("in rings instead");
    check({work.queue, work.bins, ring_indices(work.index.size(), work.bins), work.spread});
  });
}

TEST(Plan, GivesTheBitsOfBincountForEachArrayOfWeights) {
  for_each_index(1, [](const Workload& work) {
    const AnyArray index = work.upload(work.index);
    const Plan plan(work.queue, index, {.bins = work.bins});
    EXPECT_EQ(plan.size(), index.size());
    EXPECT_EQ(plan.bins(), work.bins);
    const HostArray first = sample(f32, index.size(), work.spread);
    EXPECT_TRUE(same(plan(work.upload(first)), exact_bincount(work.index, first, HostArray(f32, work.bins))));
    for (const Scalar type : some_of(number_types, {f64, f32})) {
      const AnyArray weights = work.upload(sample(type, index.size(), Spread::outliers, 7));
      const Type total = default_total(type);
      EXPECT_TRUE(same(plan(weights, {.type = total}),
                       download(bincount(work.queue, index, weights, {.bins = work.bins, .type = total}))));
    }
  });
}

TEST(Plan, AddsRowsToAnOutput) {
  std::vector<std::uint64_t> widths{5};
  if (tests_usual_tuning()) widths.push_back(128);
  for (const std::uint64_t columns : widths) {
    for_each_index(columns, [&](const Workload& work) {
      const Plan plan(work.queue, work.upload(work.index), {.bins = work.bins});
      const HostArray weights = sample(f32, work.index.size() * columns, work.spread);
      const HostArray before = sample(f32, work.bins * columns, Spread::wide, 5);
      EXPECT_TRUE(same(plan.apply_into(upload_at(3, weights, work.queue), upload_at(1, before, work.queue),
                                       {.columns = columns, .add = true}),
                       exact_rows(work.index, weights, columns, before)));
    });
  }
}

TEST(Plan, SumsTheRoundedProductsWithItsCoefficients) {
  const auto expect_products = [](Scalar type, std::uint64_t columns) {
    for_each_index(columns, [&](const Workload& work) {
      const HostArray coefficients = sample(type, work.index.size(), Spread::narrow, 8);
      // A device may flush a product that is subnormal, so none is.
      const HostArray weights = sample(type, work.index.size() * columns, Spread::wide);
      const Plan plan(work.queue, work.upload(work.index),
                      {.bins = work.bins, .coefficients = work.upload(coefficients)});
      EXPECT_TRUE(same(plan(work.upload(weights), {.columns = columns}),
                       exact_rows(work.index, products(coefficients, weights), columns,
                                  HostArray(type, work.bins * columns))));
    });
  };
  expect_products(f32, 1);
  if (tests_usual_tuning()) expect_products(f64, 4);
  if (full_run()) expect_products(f32, 33);
}

TEST(Plan, OnePlanServesSeveralWidthsAndResultTypes) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 9001;
  const HostArray index = sample_indices(i32, 5003, bins);
  const Plan plan(q, upload(index, q), {.bins = bins});
  for (const std::uint64_t columns : {5U, 1U, 5U}) {
    const HostArray weights = sample(f32, index.size() * columns);
    const GuardedOutput out(f32, bins * columns, 16, q);
    plan.apply_into(upload(weights, q), out.view(), {.columns = columns});
    EXPECT_TRUE(out.holds_only(exact_rows(index, weights, columns, HostArray(f32, bins * columns))));
  }
  const HostArray weights = sample(f32, index.size(), Spread::wide);
  EXPECT_TRUE(
      same(plan(upload(weights, q), {.type = f64}), exact_bincount(index, weights, HostArray(f64, bins))));
}

TEST(Plan, KeepsItsOwnCopyOfIndicesAndCoefficients) {
  const Queue& q = tiny_queue();
  skip_without(q.native());
  for (const Skew skew : {Skew::uniform, Skew::sorted}) {
    for (const std::uint64_t bins : {7U, 9001U}) {
      const HostArray index = sample_indices(i32, 5003, bins, skew);
      const HostArray weights = sample(f32, index.size());
      const std::vector<AnyArray> given{upload(index, q), upload(weights, q)};
      const Plan plan(q, given[0], {.bins = bins, .coefficients = given[1]});
      for (const AnyArray& array : given) {
        const cl_int zero = 0;
        ASSERT_EQ(clEnqueueFillBuffer(q.native(), array.native(), &zero, 4, 4 * array.offset(),
                                      4 * array.size(), 0, nullptr, nullptr),
                  CL_SUCCESS);
      }
      q.finish();
      q.trim();
      EXPECT_TRUE(same(plan(upload(weights, q)),
                       exact_bincount(index, products(weights, weights), HostArray(f32, bins))));
    }
  }
}

TEST(Plan, ChecksItsIndicesWhenMadeOrDropsThem) {
  const Queue& q = tiny_queue();
  for (const std::uint64_t bins : {7U, 9001U}) {
    HostArray index = sample_indices(i32, 5003, bins, Skew::uniform, 1);
    index.set(99, 0);
    index.set_bits(4000, bins + 1);
    HostArray weights = sample(f32, index.size());
    weights.set(99, not_a_number);
    EXPECT_TRUE(
        reports_bad_index(index, 99, [&] { (void)Plan(q, upload(index, q), {.bins = bins, .base = 1}); }));
    const Plan plan(q, upload(index, q), {.bins = bins, .base = 1, .out_of_range = OutOfRange::drop});
    EXPECT_TRUE(same(plan(upload(weights, q)), exact_bincount(index, weights, HostArray(f32, bins), 1)));
  }
}

TEST(Plan, FindsHowManyBinsItNeedsAndMayBeEmpty) {
  const Queue& q = tiny_queue();
  const AnyArray index = upload(numbers(i32, {1, 4, 1}), q);
  const AnyArray weights = upload(numbers(f32, {1, 2, 4}), q);
  EXPECT_TRUE(same(Plan(q, index)(weights), numbers(f32, {0, 5, 0, 0, 2})));
  EXPECT_TRUE(same(Plan(q, index.slice(0, 0), {.bins = 3})(weights.slice(0, 0)), HostArray(f32, 3)));
  EXPECT_TRUE(Plan(q, index.slice(0, 0))(weights.slice(0, 0)).empty());
}

TEST(Plan, ThreadsMayMakeTheFirstCallAtOnce) {
  const Queue& q = tiny_queue();
  constexpr std::uint64_t bins = 9001;
  const HostArray index = sample_indices(i32, 20'011, bins, Skew::zipf);
  const Plan plan(q, upload(index, q), {.bins = bins});
  const auto weights_of = [&](std::uint64_t thread) {
    return sample(f32, index.size(), Spread::wide, thread);
  };
  std::vector<std::future<HostArray>> results(8);
  for (std::uint64_t thread = 0; thread < results.size(); ++thread) {
    results[thread] = std::async(std::launch::async, [copy = plan, weights = upload(weights_of(thread), q)] {
      return download(copy(weights));
    });
  }
  for (std::uint64_t thread = 0; thread < results.size(); ++thread) {
    EXPECT_TRUE(same(results[thread].get(), exact_bincount(index, weights_of(thread), HostArray(f32, bins))));
  }
}

TEST(Plan, MisuseIsRefused) {
  const Queue& q = tiny_queue();
  const AnyArray ints = upload(counting(i32, 8), q);
  const AnyArray floats = upload(counting(f32, 8), q);
  EXPECT_TRUE(refused("index", [&] { (void)Plan(q, floats); }));
  EXPECT_TRUE(refused("coefficients", [&] { (void)Plan(q, ints, {.coefficients = ints}); }));
  EXPECT_TRUE(refused("coefficients", [&] { (void)Plan(q, ints, {.coefficients = floats.slice(0, 7)}); }));
  EXPECT_THROW((void)Plan(q, ints, {.bins = std::uint64_t{1} << 40})(floats), Error);

  const Plan plan(q, ints, {.coefficients = floats});
  EXPECT_TRUE(refused("weights", [&] { plan(floats.slice(0, 7)); }));
  EXPECT_TRUE(refused("add", [&] { plan(floats, {.add = true}); }));
  EXPECT_TRUE(refused("out", [&] { plan.apply_into(floats, floats); }));
  EXPECT_TRUE(refused("out", [&] { plan.apply_into(floats, AnyArray(q, f32, 9)); }));
}

}  // namespace
}  // namespace cltally::test
