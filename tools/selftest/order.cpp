// Medians, the greatest elements, sorting along an axis, and groups.
#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "cltally/cltally.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

double host_median(std::vector<std::int32_t> values) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);
  return (static_cast<double>(values[(values.size() - 1) / 2]) + values[values.size() / 2]) / 2;
}

void medians(Trial& trial) {
  const Samples& data = trial.data;
  const auto values = trial.upload(data.integers);
  trial.expect("whole", median(trial.queue, values), std::vector{host_median(data.integers)});

  std::vector<std::vector<std::int32_t>> bins(data.keys.empty() ? 1 : data.keys.back() + 1);
  for (std::size_t i = 0; i < data.size; ++i) bins[data.keys[i]].push_back(data.integers[i]);
  std::vector<double> right(bins.size());
  std::ranges::transform(bins, right.begin(), host_median);
  trial.expect(
      "by bin",
      scatter(trial.queue, trial.upload(data.keys), values, ScatterOp::median, {.bins = bins.size()}), right);
}

void ranked(Trial& trial) {
  const std::vector<std::int32_t>& values = trial.data.integers;
  const auto order_of = [&](std::size_t first, std::size_t length) {
    std::vector<std::int64_t> order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::int64_t j) { return values[first + j]; });
    return order;
  };
  const auto keys = trial.upload(values);
  std::vector<std::int64_t> top = order_of(0, values.size());
  top.resize(std::min<std::size_t>(top.size(), 40));
  trial.expect("top", top_k(trial.queue, keys, top.size()).positions, top);

  constexpr std::size_t width = 37;
  const std::size_t rows = values.size() / width;
  std::vector<std::int64_t> right;
  for (std::size_t row = 0; row < rows; ++row)
    std::ranges::copy(order_of(row * width, width), std::back_inserter(right));
  trial.expect("rows",
               argsort_along(trial.queue, keys.slice(0, rows * width), {rows, width}, {.descending = true}),
               right);
}

void grouped(Trial& trial) {
  const Samples& data = trial.data;
  const std::vector<std::int32_t> index = data.indices(data.size / 30 + 1);
  std::vector<std::int32_t> keys(data.size);
  std::map<std::int32_t, std::int64_t> totals;
  for (std::size_t i = 0; i < data.size; ++i) totals[keys[i] = data.integers[index[i]]] += data.integers[i];
  std::vector<std::int32_t> distinct;
  std::vector<std::int64_t> sums;
  for (const auto& [key, total] : totals) {
    distinct.push_back(key);
    sums.push_back(total);
  }
  const Groups found = group_by(trial.queue, trial.upload(keys), trial.upload(data.integers));
  trial.expect("keys", found.keys, distinct);
  trial.expect("sums", found.results.front(), sums);
}

}  // namespace

std::vector<Check> order_checks() { return {{"median", medians}, {"top k", ranked}, {"group by", grouped}}; }

}  // namespace cltally::cli::selftest
