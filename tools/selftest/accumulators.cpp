// Results that are built up from chunks of uneven length.
#include "cltally/accumulators.hpp"

#include <span>

#include "host_sum.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

template <class T>
std::span<const T> head(const std::vector<T>& values) {
  return std::span(values).first(values.size() / 5);
}

template <class T>
std::span<const T> tail(const std::vector<T>& values) {
  return std::span(values).subspan(values.size() / 5);
}

void expect_sum_and_scan(Trial& trial, const std::string& what, const std::vector<float>& terms) {
  SumAccumulator earlier(trial.queue, Scalar::f32);
  SumAccumulator later(trial.queue, Scalar::f32);
  earlier.add(HostInput(head(terms)));
  later.add(HostInput(tail(terms)));

  ScanAccumulator running(trial.queue, Scalar::f32);
  running.merge(earlier);
  std::vector<float> prefixes = host_scan(terms);
  prefixes.erase(prefixes.begin(), prefixes.begin() + std::ssize(head(terms)));
  trial.expect(what + ", scan", running.add(to_device(trial.queue, tail(terms))), prefixes);
  earlier.merge(later);
  trial.expect(what + ", sum", earlier.result().as<float>(), host_sum(terms));
}

void sum_and_scan(Trial& trial) {
  expect_sum_and_scan(trial, "wide", trial.data.singles.wide);
  for (const auto& [what, terms] : trial.data.singles.carrying) expect_sum_and_scan(trial, what, terms);
}

void bins(Trial& trial) {
  constexpr std::size_t count = 100;
  const auto index = trial.data.indices(count);
  const auto& weights = trial.data.singles.wide;
  BincountAccumulator totals(trial.queue, count, {.weights = Scalar::f32});
  totals.add(HostInput(head(index)), HostInput(head(weights)));
  totals.add(HostInput(tail(index)), HostInput(tail(weights)));
  trial.expect("sums", totals.result(), host_bincount(index, weights, count));
}

}  // namespace

std::vector<Check> accumulator_checks() {
  return {{"sum and scan in chunks", sum_and_scan}, {"bincount in chunks", bins}};
}

}  // namespace cltally::cli::selftest
