// Exact additions into bins from users' kernels.
#include "support/harness.hpp"
#include "support/user_kernel.hpp"

namespace cltally::test {
namespace {

const char* const source = R"(
kernel void add_float(global const long* index, global const float* x, uint n, global cltally_bins* bins) {
  const uint i = get_global_id(0);
  if (i < n) cltally_add_float(bins, index[i], x[i]);
}

kernel void add_double(global const long* index, global const double* x, uint n, global cltally_bins* bins) {
  const uint i = get_global_id(0);
  if (i < n) cltally_add_double(bins, index[i], x[i]);
})";

void add(const UserProgram& program, const ExactBins& bins, const HostArray& index,
         const HostArray& weights) {
  program.launch(("add_" + weights.type().name()).c_str(), index.size() / 50 + 1, {50}, upload(index),
                 upload(weights), static_cast<std::uint32_t>(index.size()), bins.native());
}

void expect_exact(Scalar type, std::uint64_t size) {
  const UserProgram program(queue(), source);
  const ExactBins bins(queue(), 37, type);
  const HostArray index = sample_indices(i64, size, 37, Skew::zipf);
  for (const Spread spread : spreads) {
    const HostArray weights = sample(type, size, spread);
    add(program, bins, index, weights);
    EXPECT_TRUE(same(bins.round(), exact_bincount(index, weights, HostArray(type, 37)))) << describe(spread);
    bins.clear();
  }
}

TEST(ExactBins, AreExactAtAnySpread) {
  for (const Scalar type : {f32, f64}) expect_exact(type, many);
}

TEST(Simulated, ExactBins) { expect_exact(f32, 131); }

TEST(ExactBins, FollowTheRulesOfASum) {
  const UserProgram program(queue(), source);
  for (const Scalar type : {f32, f64}) {
    for (const HostArray& terms : hard_sums(type)) {
      const ExactBins bins(queue(), 3, type);
      const HostArray index = filled(i64, terms.size(), 1);
      add(program, bins, index, terms);
      EXPECT_TRUE(same(bins.round(), exact_bincount(index, terms, HostArray(type, 3))));
    }
  }
}

TEST(ExactBins, KeepTheirSumsAndRoundToAnyFloatType) {
  const UserProgram program(queue(), source);
  const HostArray index = sample_indices(i64, 5000, 300);
  const HostArray weights = sample(f32, 5000, Spread::wide);
  for (const Scalar terms : {f32, f64}) {
    const ExactBins bins(queue(), 300, terms);
    add(program, bins, index, weights);
    EXPECT_TRUE(same(bins.round<float>(), exact_bincount(index, weights, HostArray(f32, 300))));
    add(program, bins, index, weights);
    const HostArray start = sample(f64, 300, Spread::full);
    EXPECT_TRUE(same(bins.round_into(upload_at(1, start), {.add = true}),
                     exact_bincount(index.cycled(10'000), weights.cycled(10'000), start)));
  }
}

TEST(ExactBins, ABadBinIsAnErrorOrDropped) {
  const UserProgram program(queue(), source);
  const ExactBins bins(queue(), 4);
  for (const Real bad : {Real(-1), Real(4), two_to(32)}) {
    bins.clear();
    add(program, bins, numbers(i64, {0, bad, 3}), numbers(f32, {1, 2, 4}));
    const AnyArray out = upload(filled(f32, 4, 10));
    try {
      bins.round_into(out, {.add = true}).wait();
      ADD_FAILURE() << "no error";
    } catch (const IndexError& error) {
      EXPECT_EQ(error.value(), std::min<Real>(bad, UINT32_MAX - 1));
    }
    EXPECT_TRUE(same(out, filled(f32, 4, 10)));
    EXPECT_TRUE(same(bins.round({.out_of_range = OutOfRange::drop}), numbers(f32, {1, 0, 0, 4})));
  }
}

TEST(ExactBins, RefuseMisuse) {
  const UserProgram program(queue(), source);
  const ExactBins bins(queue(), 4);
  EXPECT_TRUE(refused("terms", [] { ExactBins(queue(), 4, i32); }));
  EXPECT_TRUE(refused("bins", [] { ExactBins(queue(), std::uint64_t{1} << 60U); }));
  EXPECT_TRUE(refused("type", [&] { (void)bins.round({.type = i32}); }));
  EXPECT_TRUE(refused("add", [&] { (void)bins.round({.add = true}); }));
  EXPECT_TRUE(refused("out", [&] { bins.round_into(AnyArray(queue(), f32, 5)); }));
  add(program, bins, numbers(i64, {3}), numbers(f64, {1e300}));
  EXPECT_TRUE(refused("cltally_add_double", [&] { bins.round().wait(); }));
  EXPECT_EQ(ExactBins(queue(), 0).round<float>().to_vector().size(), 0U);
}

}  // namespace
}  // namespace cltally::test
