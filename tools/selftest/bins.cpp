// Bincount and the operations that are built on it.
#include <algorithm>
#include <limits>

#include "cltally/cltally.hpp"
#include "host_sum.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

constexpr std::size_t few_bins = 100;

/// With a long input, far more than local memory holds.
std::size_t many_bins(const Trial& trial) { return trial.data.size / 5 + few_bins; }

void counts(Trial& trial) {
  for (const std::size_t bins : {few_bins, many_bins(trial)}) {
    const auto index = trial.data.indices(bins);
    std::vector<std::int64_t> right(bins);
    for (const std::int32_t bin : index) ++right[bin];
    trial.expect(std::to_string(bins) + " bins", bincount(trial.queue, trial.upload(index), {.bins = bins}),
                 right);
  }
}

template <class T>
void weighted(Trial& trial) {
  const FloatSamples<T>& floats = trial.data.floats<T>();
  const auto expect_bins = [&](const char* what, const std::vector<T>& weights, std::size_t bins) {
    const auto index = trial.data.indices(bins);
    trial.expect(what, bincount(trial.queue, trial.upload(index), trial.upload(weights), {.bins = bins}),
                 host_bincount(index, weights, bins));
  };
  expect_bins("narrow, few bins", floats.narrow, few_bins);
  expect_bins("wide, few bins", floats.wide, few_bins);
  expect_bins("special, few bins", floats.special, few_bins);
  expect_bins("narrow, many bins", floats.narrow, many_bins(trial));
  expect_bins("wide, many bins", floats.wide, many_bins(trial));
  for (const auto& [what, weights] : floats.carrying) {
    for (const std::size_t bins : {few_bins, many_bins(trial)}) expect_bins(what, weights, bins);
  }
}

void planned(Trial& trial) {
  const std::size_t bins = many_bins(trial);
  const auto index = trial.data.indices(bins);
  const auto& weights = trial.data.singles.narrow;
  const Plan plan(trial.queue, trial.upload(index), {.bins = bins});
  trial.expect("sums", plan(trial.upload(weights)), host_bincount(index, weights, bins));
}

void scattered(Trial& trial) {
  const auto index = trial.data.indices(few_bins);
  const auto& values = trial.data.integers;
  std::vector<std::int64_t> positions(few_bins, -1);
  std::vector<double> means(few_bins);
  std::vector<double> sizes(few_bins);
  for (std::size_t i = 0; i < index.size(); ++i) {
    std::int64_t& best = positions[index[i]];
    if (best < 0 || values[i] > values[best]) best = static_cast<std::int64_t>(i);
    // These stay below 2^53, so only the division rounds.
    means[index[i]] += values[i];
    ++sizes[index[i]];
  }
  for (std::size_t bin = 0; bin < few_bins; ++bin) {
    means[bin] = sizes[bin] == 0 ? std::numeric_limits<double>::quiet_NaN() : means[bin] / sizes[bin];
  }
  const auto found = [&](ScatterOp op) {
    return scatter(trial.queue, trial.upload(index), trial.upload(values), op, {.bins = few_bins});
  };
  trial.expect("argmax", found(ScatterOp::argmax), positions);
  trial.expect("mean", found(ScatterOp::mean), means);
}

void histograms(Trial& trial) {
  const std::vector<double> edges = {-1e300, -1, -1e-310, 0, 1e-315, 0.1, 1e100};
  const auto& values = trial.data.doubles.wide;
  std::vector<std::int64_t> right(edges.size() - 1);
  for (const double x : values) {
    if (x < edges.front() || x > edges.back()) continue;
    ++right[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
  }
  trial.expect("counts", histogram(trial.queue, trial.upload(values), Edges(edges)), right);
}

void windows(Trial& trial) {
  // Images of 5 by 4 have 3 by 2 windows of 3 by 3.
  constexpr std::size_t pixels = 20;
  constexpr std::size_t per_image = 54;
  std::vector<float> values = trial.data.singles.wide;
  values.resize(values.size() / per_image * per_image);
  std::vector<std::int32_t> index;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t window = i % per_image / 9;
    const std::size_t row = window / 2 + i % 9 / 3;
    index.push_back(static_cast<std::int32_t>(i / per_image * pixels + row * 4 + window % 2 + i % 3));
  }
  trial.expect("images", col2im(trial.queue, trial.upload(values), std::vector<WindowAxis>{{5, 3}, {4, 3}}),
               host_bincount(index, values, values.size() / per_image * pixels));
}

}  // namespace

std::vector<Check> bin_checks() {
  return {{"bincount", counts},
          {"bincount of floats", weighted<float>},
          {"bincount of doubles", weighted<double>},
          {"plan", planned},
          {"scatter", scattered},
          {"histogram", histograms},
          {"col2im", windows}};
}

}  // namespace cltally::cli::selftest
