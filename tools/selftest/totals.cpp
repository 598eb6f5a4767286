// Sums, scans, extremes and users' operators.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "cltally/cltally.hpp"
#include "host_sum.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

void integer_sum(Trial& trial) {
  const auto& terms = trial.data.integers;
  trial.expect("sum", sum(trial.queue, trial.upload(terms)).get(),
               std::accumulate(terms.begin(), terms.end(), std::int64_t{0}));
}

template <class T>
void float_sum(Trial& trial) {
  const FloatSamples<T>& floats = trial.data.floats<T>();
  trial.expect("narrow", sum(trial.queue, trial.upload(floats.narrow)).get(), host_sum(floats.narrow));
  trial.expect("wide", sum(trial.queue, trial.upload(floats.wide)).get(), host_sum(floats.wide));
  trial.expect("special", sum(trial.queue, trial.upload(floats.special)).get(), host_sum(floats.special));
  for (const auto& [what, terms] : floats.carrying)
    trial.expect(what, sum(trial.queue, trial.upload(terms)).get(), host_sum(terms));
}

void half_sum(Trial& trial) {
  std::vector<Half> halves;
  std::vector<float> values;
  for (const std::int32_t bits : trial.data.integers) {
    // Below 2, and half of them subnormal.
    const int exponent = bits < 0 ? 0 : bits >> 16 & 15;
    const int fraction = bits & 1023;
    halves.push_back({static_cast<std::uint16_t>(exponent << 10 | fraction)});
    values.push_back(
        std::ldexp(static_cast<float>(fraction + (exponent != 0 ? 1024 : 0)), std::max(exponent, 1) - 25));
  }
  trial.expect("sum", sum<float>(trial.queue, trial.upload(halves)).get(), host_sum(values));
}

/// Small steps from a large number. The variance of the steps is a quotient of integers that doubles hold.
void variances(Trial& trial) {
  constexpr std::size_t bins = 5;
  const std::vector<std::int32_t> index = trial.data.indices(bins);
  std::vector<float> terms;
  std::array<std::array<double, 3>, bins + 1> sums{};
  for (std::size_t i = 0; i < index.size(); ++i) {
    const int step = trial.data.integers[i] & 3;
    terms.push_back(static_cast<float>(16'000'000 + step));
    for (auto* each : {&sums.at(index[i]), &sums[bins]})
      *each = {(*each)[0] + 1, (*each)[1] + step, (*each)[2] + step * step};
  }
  std::vector<double> right;
  right.reserve(sums.size());
  for (const auto& [n, sum, squares] : sums) {
    right.push_back(n != 0 ? (n * squares - sum * sum) / (n * n) : std::numeric_limits<double>::quiet_NaN());
  }
  const auto values = trial.upload(terms);
  trial.expect("whole", variance<double>(trial.queue, values).get(), right.back());
  right.pop_back();
  trial.expect("by bin",
               scatter(trial.queue, trial.upload(index), values, ScatterOp::variance,
                       {.bins = bins, .type = Scalar::f64}),
               right);
}

void integer_scan(Trial& trial) {
  const auto& terms = trial.data.integers;
  const auto values = trial.upload(terms);
  std::vector<std::int64_t> wide(terms.size());
  std::exclusive_scan(terms.begin(), terms.end(), wide.begin(), std::int64_t{-5});
  trial.expect("exclusive", scan(trial.queue, values, {.exclusive = true, .initial = -5}), wide);

  std::inclusive_scan(terms.begin(), terms.end(), wide.begin(), std::plus{}, std::int64_t{0});
  const std::vector<std::int32_t> wrapped(wide.begin(), wide.end());
  trial.expect("wrapping", scan<std::int32_t>(trial.queue, values), wrapped);
  trial.expect("in place", scan_into(trial.queue, values, values), wrapped);
}

template <class T>
void float_scan(Trial& trial) {
  const FloatSamples<T>& floats = trial.data.floats<T>();
  trial.expect("narrow", scan(trial.queue, trial.upload(floats.narrow)), host_scan(floats.narrow));
  trial.expect("wide", scan(trial.queue, trial.upload(floats.wide)), host_scan(floats.wide));
  trial.expect("special", scan(trial.queue, trial.upload(floats.special)), host_scan(floats.special));
  for (const auto& [what, terms] : floats.carrying)
    trial.expect(what, scan(trial.queue, trial.upload(terms)), host_scan(terms));
}

/// Small whole numbers, whose sums no order of additions can round.
void fast_totals(Trial& trial) {
  std::vector<float> terms;
  for (const std::int32_t bits : trial.data.integers) terms.push_back(static_cast<float>(bits & 7) + 1);
  const auto values = trial.upload(terms);
  trial.expect("sum", sum(trial.queue, values, {.precision = Precision::fast}).get(), host_sum(terms));
  trial.expect("scan", scan(trial.queue, values, {.precision = Precision::fast}), host_scan(terms));
}

/// The first NaN, or else the first of the greatest.
std::optional<std::uint64_t> highest_position(const std::vector<float>& values) {
  if (values.empty()) return std::nullopt;
  const auto nan = std::find_if(values.begin(), values.end(), [](float x) { return std::isnan(x); });
  return (nan != values.end() ? nan : std::max_element(values.begin(), values.end())) - values.begin();
}

template <class T>
std::optional<std::uint64_t> position_in(const std::optional<Extremum<T>>& found) {
  return found ? std::optional(found->position) : std::nullopt;
}

template <class T>
std::optional<T> least(const std::vector<T>& values) {
  return values.empty() ? std::nullopt : std::optional(*std::min_element(values.begin(), values.end()));
}

void extremes(Trial& trial) {
  const FloatSamples<float>& floats = trial.data.singles;
  for (const auto* values : {&floats.narrow, &floats.special}) {
    trial.expect("argmax", position_in(argmax(trial.queue, trial.upload(*values)).get()),
                 highest_position(*values));
  }
  const auto& doubles = trial.data.doubles.wide;
  trial.expect("min", min(trial.queue, trial.upload(doubles)).get(), least(doubles));
}

void through_ids(Trial& trial) {
  const auto& values = trial.data.singles.narrow;
  std::vector<std::int32_t> ids = trial.data.indices(values.size());
  std::vector<float> negated;
  negated.reserve(ids.size());
  for (std::int32_t& id : ids) negated.push_back(-values[id++]);
  const auto lowest = [&] {
    return argmin(trial.queue, gather(trial.upload(values), trial.upload(ids), {.base = 1})).get();
  };
  trial.expect("argmin", position_in(lowest()), highest_position(negated));
  if (ids.empty()) return;

  ids[ids.size() / 2] = ids.back() = 0;
  std::uint64_t reported = UINT64_MAX;
  try {
    lowest();
  } catch (const IndexError& error) {
    reported = error.position();
  }
  trial.expect("the first bad id", reported, ids.size() / 2);
}

void summary(Trial& trial) {
  const auto& values = trial.data.singles.narrow;
  const auto found = summarize(trial.queue, trial.upload(values)).get();
  const auto highest = highest_position(values);
  trial.expect("count", found.count, values.size());
  trial.expect("sum", found.sum, host_sum(values));
  trial.expect("min", found.min, least(values));
  trial.expect("max", found.max, highest ? std::optional(values[*highest]) : std::nullopt);
}

void integer_dot(Trial& trial) {
  const Samples& data = trial.data;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < data.size; ++i) total += std::int64_t{data.integers[i]} * data.keys[i];
  trial.expect("dot", dot(trial.queue, trial.upload(data.integers), trial.upload(data.keys)).get(),
               static_cast<std::int64_t>(total));
}

void float_dot(Trial& trial) {
  const FloatSamples<float>& floats = trial.data.singles;
  HostSum total;
  for (std::size_t i = 0; i < trial.data.size; ++i) total.add(double{floats.narrow[i]} * floats.wide[i]);
  trial.expect("dot", dot(trial.queue, trial.upload(floats.narrow), trial.upload(floats.wide)).get(),
               total.rounded<float>());
}

/// Composes the maps x -> m x + c modulo 2^16, with m in the high half. The order matters.
void user_operator(Trial& trial) {
  const Operator compose("((a >> 16) * (b >> 16)) << 16 | ((a * (b >> 16) + b) & 0xffff)", "0x10000");
  std::vector<std::uint32_t> maps;
  std::vector<std::uint32_t> prefixes;
  std::uint32_t m = 1;
  std::uint32_t c = 0;
  for (const std::int32_t bits : trial.data.integers) {
    const std::uint32_t map = maps.emplace_back(bits | 0x10000);
    m = m * (map / 0x10000) % 0x10000;
    c = (c * (map / 0x10000) + map % 0x10000) % 0x10000;
    prefixes.push_back(m * 0x10000 + c);
  }
  trial.expect("reduce", reduce(trial.queue, trial.upload(maps), compose).get(), m * 0x10000 + c);
  trial.expect("scan", scan(trial.queue, trial.upload(maps), compose), prefixes);
}

}  // namespace

std::vector<Check> total_checks() {
  return {{"sum of integers", integer_sum},
          {"sum of halves", half_sum},
          {"sum of floats", float_sum<float>},
          {"sum of doubles", float_sum<double>},
          {"scan of integers", integer_scan},
          {"scan of floats", float_scan<float>},
          {"scan of doubles", float_scan<double>},
          {"fast sum and scan", fast_totals},
          {"variance", variances},
          {"extremes", extremes},
          {"argmin through ids", through_ids},
          {"summarize", summary},
          {"dot of integers", integer_dot},
          {"dot of floats", float_dot, true},
          {"reduce and scan by an operator", user_operator}};
}

}  // namespace cltally::cli::selftest
