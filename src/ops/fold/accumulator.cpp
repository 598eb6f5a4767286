#include "ops/fold/accumulator.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {
namespace {

using Kind = Accumulator::Kind;

/// In the order of Kind.
constexpr std::array files = {"accumulators/native_sum.cl",    "accumulators/wide_sum.cl",
                              "accumulators/bounded_sum.cl",   "accumulators/limb_sum.cl",
                              "accumulators/extreme.cl",       "accumulators/extreme_position.cl",
                              "accumulators/user_operator.cl", "accumulators/bounded_moments.cl",
                              "accumulators/limb_moments.cl",  "accumulators/counted_sum.cl"};

Accumulator sized(const Fold& fold, Kind kind, std::uint64_t size) {
  const bool is_limbs = kind == Kind::limb_sum || kind == Kind::limb_moments;
  if (fold.delivery != Delivery::summary) return {kind, size, size, is_limbs ? 8 : size};
  const std::uint64_t whole = round_up(size, 8) + 3 * sizeof(std::uint64_t);
  return {kind, size, whole, whole};
}

/// Whether a total of these integers, with what comes before them, could leave 63 bits.
bool may_be_large(const Fold& fold) {
  constexpr std::uint64_t limit = std::uint64_t{1} << 62U;
  const std::size_t size = fold.terms->type.size();
  if (size >= 8 || fold.terms->size > limit >> (8 * size) || fold.carried) return true;
  return fold.initial && bits_of(*fold.initial) + (fold.initial->type().is_signed() ? limit / 2 : 0) >= limit;
}

Accumulator integer_sum(const Fold& fold, Type result) {
  if (result.is_float() && fold.initial) return limbs_for(fold, result);
  if (fold.has_long_terms) return sized(fold, Kind::wide_sum, 24);
  const bool needs_two_words = may_be_large(fold) && (fold.must_fit || result.is_float());
  if (needs_two_words || fold.delivery == Delivery::unrounded) return sized(fold, Kind::wide_sum, 16);
  if (result.is_float()) return sized(fold, Kind::wide_sum, 8);
  return sized(fold, Kind::native_sum, result.size() == 8 ? 8 : 4);
}

Accumulator float_sum(const Call& call, const Fold& fold, Type result) {
  const bool needs_doubles = fold.terms->type == Scalar::f64 || result == Scalar::f64;
  if (fold.precision == Precision::fast && (!needs_doubles || call.facts().fp64)) {
    return sized(fold, Kind::native_sum, needs_doubles ? 8 : 4);
  }
  // Limbs are quick to add to but slow to pass on, so even slow doubles serve scans and segments as well.
  // Computed terms, such as products, pay for doubles anyway.
  const bool has_doubles = call.facts().fp64 && !call.facts().flushes_subnormals;
  const bool suits_limbs = !fold.is_scan && fold.cuts == Cuts::axes && fold.terms->array;
  const bool takes_slow_doubles = needs_doubles && has_doubles && !suits_limbs;
  if (call.tuning().fast_doubles || takes_slow_doubles) {
    // A sum of a few doubles is often a tie but for a tiny term, which only a second leading part can tell.
    const bool starts_often = fold.cuts != Cuts::axes || (fold.is_scan && fold.slots > 1);
    const bool needs_two_parts = fold.terms->type == Scalar::f64 && starts_often && call.path() != Path::cpu;
    return sized(fold, Kind::bounded_sum, (needs_two_parts ? 4 : 3) * sizeof(double));
  }
  return needs_doubles ? limbs_for(fold, result) : sized(fold, Kind::bounded_sum, 4 * sizeof(float));
}

Accumulator moments(const Call& call, const Fold& fold, Type result) {
  const Type terms = fold.terms->type;
  const bool has_doubles = call.facts().fp64 && !call.facts().flushes_subnormals;
  // Two doubles seldom hold a sum of squares of doubles exactly.
  const bool is_hopeless =
      fold.delivery == Delivery::unrounded ? terms == Scalar::f64 && fold.order() == 2 : !result.is_float();
  if (!has_doubles || is_hopeless) return limbs_for(fold, result);
  if (fold.order() == 2) return sized(fold, Kind::bounded_moments, terms.size() == 8 ? 72 : 56);
  const std::uint64_t sum =
      terms.is_float() ? 24 : (may_be_large(fold) || fold.delivery == Delivery::unrounded ? 16 : 8);
  return {Kind::counted_sum, sum, sum + 8, sum + 8};
}

void define_statistic(Program& program, const Fold& fold, Type result) {
  const auto number = [](Reduction op) { return static_cast<std::uint64_t>(op); };
  const Value usual = result.is_float() ? Value(std::numeric_limits<double>::quiet_NaN()) : Value(INT64_MIN);
  program.define({{"ORDER", fold.order()},
                  {"STATISTIC", number(std::get<Reduction>(fold.op))},
                  {"MEAN_STATISTIC", number(Reduction::mean)},
                  {"DEVIATION_STATISTIC", number(Reduction::deviation)},
                  {"DELIVERS_ALL", fold.delivery == Delivery::moments},
                  {"DDOF", fold.order() == 2 ? std::min<std::uint64_t>(fold.ddof, INT64_MAX) : 0}});
  program.define("EMPTY_RESULT",
                 std::to_string(bits_of(converted(fold.empty.value_or(usual), result, "empty"))) + "ul");
}

}  // namespace

Accumulator accumulator_for(const Call& call, const Fold& fold, Type result) {
  const Type terms = fold.terms->type;
  if (fold.is_operator()) return {Kind::user_operator, terms.size(), bits_type(terms).size(), terms.size()};
  if (fold.finds_positions()) return sized(fold, Kind::position, 16);
  if (fold.takes_moments()) return moments(call, fold, result);
  if (!fold.is(Reduction::sum)) return sized(fold, Kind::extreme, std::max<std::uint64_t>(terms.size(), 4));
  return terms.is_float() ? float_sum(call, fold, result) : integer_sum(fold, result);
}

Accumulator limbs_for(const Fold& fold, Type result) {
  const std::uint64_t limbs = std::max(limb_count(fold.terms->type), fold.initial ? limb_count(result) : 0);
  if (fold.takes_moments()) {
    const std::uint64_t digits = limbs + 4 + (fold.order() == 2 ? 2 * limbs + 1 : 0);
    return sized(fold, Kind::limb_moments, round_up(4 * (digits + divide_up(digits, 32) + 1), 8));
  }
  // With room for carries, a bit for each digit and the flags.
  return sized(fold, Kind::limb_sum, round_up(4 * (limbs + 8), 8));
}

void add_accumulator(Program& program, const Call& call, const Fold& fold, const Accumulator& accumulator,
                     Type result) {
  const bool is_sum = fold.is(Reduction::sum);
  const bool is_summary = fold.delivery == Delivery::summary;
  const bool is_unrounded = fold.delivery == Delivery::unrounded;
  const bool seeks_lowest = fold.is(Reduction::min) || fold.is(Reduction::argmin);
  // Integers have one zero, so their min and argmin share a program.
  const bool zeros_tie = fold.is(Reduction::argmin) || fold.is(Reduction::argmax) ||
                         (fold.delivery == Delivery::extremum && !fold.terms->type.is_float());
  program.define({{"IS_SUM", is_sum},
                  {"IS_NATIVE_SUM", accumulator.kind == Kind::native_sum},
                  {"COMMUTES", !fold.is_operator()},
                  {"COUNTS_TERMS", fold.counts_terms()},
                  {"SUM_SIZE", accumulator.own_size},
                  {"REAL_SIZE", accumulator.own_size >= 3 * sizeof(double) || fold.takes_moments() ? 8U : 4U},
                  {"UNROUNDED", is_unrounded},
                  {"SUMMARIZES", is_summary},
                  {"SEEK_LOWEST", seeks_lowest},
                  {"ZEROS_TIE", zeros_tie},
                  {"WRITES_RECORD", fold.delivery == Delivery::extremum},
                  {"ON_CPU", call.path() == Path::cpu},
                  {"MIN_UNCACHED_BYTES", call.tuning().min_uncached_bytes}});
  if (fold.takes_moments()) define_statistic(program, fold, result);
  if (fold.is_operator()) program.user_operator(std::get<Operator>(fold.op), fold.terms->type);
  program.file("accumulators/items.cl");
  if (call.path() == Path::cpu) program.file("accumulators/runs_on_cpu.cl");

  if (accumulator.kind == Kind::counted_sum) {
    const Kind inner = fold.terms->type.is_float() ? Kind::bounded_sum : Kind::wide_sum;
    program.file(files.at(static_cast<std::size_t>(inner)), "sum").file("accumulators/defaults.cl", "sum");
  }
  // The files of sums and moments are told their own name, and the others that of their input.
  const char* name = is_summary ? "sum" : "total";
  program.file(files.at(static_cast<std::size_t>(accumulator.kind)),
               is_sum || fold.takes_moments() ? name : "term");
  if (is_unrounded && is_sum) program.file("accumulators/unrounded.cl", name);
  program.file("accumulators/defaults.cl", name);
  if (is_summary) program.file("accumulators/summary.cl").file("accumulators/defaults.cl", "total");
}

}  // namespace cltally::detail
