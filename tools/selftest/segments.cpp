// Reductions and scans between offsets, down columns and by key.
#include <numeric>

#include "cltally/cltally.hpp"
#include "host_sum.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

/// A segment for each number up to the last key, so that some are empty.
std::vector<std::uint32_t> offsets_of(const std::vector<std::int32_t>& keys) {
  std::vector<std::uint32_t> offsets(keys.empty() ? 2 : keys.back() + 2);
  for (const std::int32_t key : keys) ++offsets[key + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

void reduced_segments(Trial& trial) {
  const auto offsets = offsets_of(trial.data.keys);
  const auto segments = Segments::by_offsets(trial.upload(offsets));
  const auto expect_sums = [&](const char* what, const std::vector<float>& values) {
    trial.expect(what, reduce_segments(trial.queue, trial.upload(values), segments),
                 host_bincount(trial.data.keys, values, offsets.size() - 1));
  };
  expect_sums("narrow", trial.data.singles.narrow);
  expect_sums("wide", trial.data.singles.wide);
  for (const auto& [what, values] : trial.data.singles.carrying) expect_sums(what, values);
}

void scanned_segments(Trial& trial) {
  const Samples& data = trial.data;
  std::vector<std::int32_t> highest = data.integers;
  for (std::size_t i = 1; i < data.size; ++i) {
    if (data.keys[i] == data.keys[i - 1]) highest[i] = std::max(highest[i], highest[i - 1]);
  }
  const auto segments = Segments::by_offsets(trial.upload(offsets_of(data.keys)));
  trial.expect("running max",
               scan_segments(trial.queue, trial.upload(data.integers), segments, {.op = Reduction::max}),
               highest);
}

void columns(Trial& trial) {
  constexpr std::size_t width = 37;
  const std::size_t rows = trial.data.size / width;
  std::vector<std::int32_t> values = trial.data.integers;
  values.resize(rows * width);
  std::vector<std::int64_t> right(width);
  for (std::size_t i = 0; i < values.size(); ++i) right[i % width] += values[i];
  trial.expect("sums", reduce_segments(trial.queue, trial.upload(values), Segments::columns(rows, width)),
               right);
}

void reduced_by_key(Trial& trial) {
  const Samples& data = trial.data;
  std::vector<std::int32_t> keys;
  std::vector<std::int64_t> totals;
  for (std::size_t i = 0; i < data.size; ++i) {
    if (keys.empty() || keys.back() != data.keys[i]) {
      keys.push_back(data.keys[i]);
      totals.push_back(0);
    }
    totals.back() += data.integers[i];
  }
  const Selection found = reduce_by_key(trial.queue, trial.upload(data.keys), trial.upload(data.integers));
  trial.expect("keys", found.kept(0), keys);
  trial.expect("totals", found.kept(1), totals);
}

void scanned_by_key(Trial& trial) {
  const auto& values = trial.data.doubles.narrow;
  trial.expect("prefixes", scan_by_key(trial.queue, trial.upload(trial.data.keys), trial.upload(values)),
               host_scan(values, trial.data.keys));
}

}  // namespace

std::vector<Check> segment_checks() {
  return {{"reduce segments", reduced_segments},
          {"scan segments", scanned_segments},
          {"reduce columns", columns},
          {"reduce by key", reduced_by_key},
          {"scan by key", scanned_by_key}};
}

}  // namespace cltally::cli::selftest
