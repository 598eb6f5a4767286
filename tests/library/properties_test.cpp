// Seeded random cases against the oracle, on the tiny tuning so that they cross every switch.
#include <rapidcheck.h>

#include <algorithm>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {
namespace {

/// From 0 to limit - 1, whatever RapidCheck's current size. A failing case shrinks towards 0.
std::uint64_t below(std::uint64_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, limit));
}

bool coin() { return below(2) == 1; }
/// Each order of magnitude is as likely as the next.
std::uint64_t any_size() { return 1 + below(std::uint64_t{2} << below(13)); }
Scalar one_of(const std::vector<Scalar>& types) { return types[below(types.size())]; }

/// A sample with a few edge values and arbitrary bit patterns planted in it.
HostArray any_values(Scalar type, std::uint64_t size) {
  const Spread spread = spreads.at(below(spreads.size()));
  HostArray values = sample(type, size, spread, below(1'000'000));
  std::vector<Real> edges{0, 1, lowest(type), largest(type)};
  if (Type(type).is_float()) {
    edges.insert(edges.end(), {-0.0L, two_to(format_of(type).min_exponent()), infinity, -infinity});
    edges.push_back(not_a_number);
  }
  for (std::uint64_t left = coin() ? below(4) : 0; left > 0; --left) {
    const std::uint64_t position = below(size);
    if (coin()) {
      values.set(position, edges[below(edges.size())]);
    } else {
      values.set_bits(position, *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
    }
  }
  return values;
}

AnyArray at_any_offset(const HostArray& values) { return upload_at(below(17), values, tiny_queue()); }

void require(const AssertionResult& result) {
  if (!result) RC_FAIL(result.message());
}

AssertionResult holds(void (*property)()) {
  return AssertionResult(rc::check([property] { property(); }));
}

void sum_is_exact() {
  const Scalar type = one_of(some_of(number_types, {i64, f32, f64}));
  const HostArray terms = any_values(type, any_size());
  // An integer total wraps only in a type that is named.
  const SumOptions options = {.type = default_total(type)};
  require(same(sum(tiny_queue(), at_any_offset(terms), options), exact_sum(terms)));
}

void every_prefix_is_exact() {
  const Scalar type = one_of(some_of(number_types, {i32, f32, f64}));
  const HostArray terms = any_values(type, any_size());
  const HostArray initial = coin() ? any_values(type, 1) : HostArray(type, 1);
  const bool exclusive = coin();
  const AnyArray values = at_any_offset(terms);
  const AnyArray out = coin() ? values : at_any_offset(terms);
  require(same(scan_into(tiny_queue(), values, out, {.exclusive = exclusive, .initial = initial.value(0)}),
               exact_scan(terms, {.exclusive = exclusive, .initial = initial.at(0), .type = type})));
}

void extremes_are_found() {
  const Scalar type = one_of(some_of(number_types, {f32}));
  // Cycling a shorter list makes ties.
  const HostArray distinct = any_values(type, any_size());
  const HostArray values = distinct.cycled(any_size());
  const AnyArray array = at_any_offset(values);
  require(is_extreme(End::high, argmax(tiny_queue(), array), values));
  require(is_extreme(End::low, min(tiny_queue(), array), values));
}

void select_keeps_the_first_matches() {
  const HostArray values = any_values(f32, any_size());
  const HostArray matches = values.take(positions_where(values, [](Real x) { return x < 0; }));
  const std::uint64_t capacity = below(values.size() + 1);
  const GuardedOutput out(f32, capacity, below(17), tiny_queue());
  const Selection selection =
      select(tiny_queue(), at_any_offset(values), "x < 0", {.columns = {{.into = out.view()}}});
  RC_ASSERT(selection.needed() == matches.size());
  require(out.holds_only(matches.slice(0, std::min(capacity, matches.size()))));
}

void every_bin_is_exact() {
  const Scalar type = one_of(some_of(number_types, {f32, f64}));
  const HostArray weights = any_values(type, any_size());
  const std::uint64_t bins = any_size();
  const Skew skew = skews.at(below(skews.size()));
  const BincountOptions options{.base = coin() ? 1 : 0,
                                .out_of_range = coin() ? OutOfRange::drop : OutOfRange::error,
                                .add = coin(),
                                .type = default_total(type)};
  HostArray index = sample_indices(i32, weights.size(), bins, skew, options.base, below(1'000'000));
  if (options.out_of_range == OutOfRange::drop) index.set(below(index.size()), -1);
  const HostArray before = sample(default_total(type), bins, Spread::wide);

  const AnyArray index_array = at_any_offset(index);
  const AnyArray weight_array = at_any_offset(weights);
  const HostArray start = options.add ? before : HostArray(before.type(), bins);
  require(same(bincount_into(tiny_queue(), index_array, weight_array, at_any_offset(before), options),
               exact_bincount(index, weights, start, options.base)));
}

void the_first_bad_index_is_named() {
  const std::uint64_t bins = any_size();
  HostArray index = sample_indices(i32, any_size(), bins);
  std::uint64_t first = index.size();
  for (std::uint64_t left = 1 + below(5); left > 0; --left) {
    const std::uint64_t position = below(index.size());
    index.set_bits(position, coin() ? bins + left - 1 : 0 - left);
    first = std::min(first, position);
  }
  const AnyArray counts = bincount(tiny_queue(), at_any_offset(index), {.bins = bins});
  require(reports_bad_index(index, first, [&] { counts.wait(); }));
}

TEST(Property, SumIsExact) { EXPECT_TRUE(holds(sum_is_exact)); }
TEST(Property, EveryPrefixIsExact) { EXPECT_TRUE(holds(every_prefix_is_exact)); }
TEST(Property, ExtremesAreFound) { EXPECT_TRUE(holds(extremes_are_found)); }
TEST(Property, SelectKeepsTheFirstMatches) { EXPECT_TRUE(holds(select_keeps_the_first_matches)); }
TEST(Property, EveryBinIsExact) { EXPECT_TRUE(holds(every_bin_is_exact)); }
TEST(Property, TheFirstBadIndexIsNamed) { EXPECT_TRUE(holds(the_first_bad_index_is_named)); }

}  // namespace
}  // namespace cltally::test
