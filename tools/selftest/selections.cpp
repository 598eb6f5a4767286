// The operations that keep, split, repeat or sort elements.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cltally/cltally.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

std::vector<std::int32_t> where_negative_is(bool wanted, const std::vector<std::int32_t>& values) {
  std::vector<std::int32_t> kept;
  std::copy_if(values.begin(), values.end(), std::back_inserter(kept),
               [&](std::int32_t x) { return (x < 0) == wanted; });
  return kept;
}

void selected(Trial& trial) {
  const auto values = trial.upload(trial.data.integers);
  std::vector<std::int32_t> right = where_negative_is(true, trial.data.integers);
  trial.expect("matches", select(trial.queue, values, "x < 0").kept(), right);
  const Selection some = select(trial.queue, values, "x < 0", {.capacity = right.size() / 2});
  trial.expect("needed", some.needed(), right.size());
  right.resize(right.size() / 2);
  trial.expect("within the capacity", some.kept(), right);
}

void fused(Trial& trial) {
  const auto& values = trial.data.integers;
  std::vector<std::int32_t> keys;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] % 3 == 0) keys.push_back(trial.data.keys[i]);
  }
  const auto both = argmax_and_select<std::int32_t>(trial.queue, trial.upload(values), "x", "x % 3 == 0",
                                                    {.columns = {{.from = trial.upload(trial.data.keys)}}});
  const auto highest = both.highest.get();
  trial.expect("argmax", highest ? highest->position : 0,
               std::max_element(values.begin(), values.end()) - values.begin());
  trial.expect("another column", both.selection.kept(), keys);
}

void partitioned(Trial& trial) {
  const Partitioned sides = partition(trial.queue, trial.upload(trial.data.integers), "x < 0");
  trial.expect("matching", sides.matching.kept(), where_negative_is(true, trial.data.integers));
  trial.expect("rest", sides.rest.kept(), where_negative_is(false, trial.data.integers));
}

void runs(Trial& trial) {
  std::vector<std::int32_t> heads;
  std::vector<std::uint64_t> lengths;
  for (const std::int32_t key : trial.data.keys) {
    if (heads.empty() || heads.back() != key) {
      heads.push_back(key);
      lengths.push_back(0);
    }
    ++lengths.back();
  }
  const auto keys = trial.upload(trial.data.keys);
  trial.expect("unique", unique(trial.queue, keys).kept(), heads);
  const Selection encoded = run_length_encode(trial.queue, keys);
  trial.expect("heads", encoded.kept(0), heads);
  trial.expect("lengths", encoded.kept(1), lengths);
}

void expanded(Trial& trial) {
  std::vector<std::int32_t> right;
  for (const std::int32_t x : trial.data.integers) {
    for (std::int32_t k = 0; k < x % 5; ++k) right.push_back(x - k);
  }
  const Selection records = expand(trial.queue, trial.upload(trial.data.integers), "x % 5",
                                   {{Scalar::i32, "x - k"}}, {.capacity = right.size() + 1});
  trial.expect("records", records.kept(), right);
}

void sorted_keys(Trial& trial) {
  std::vector<std::int32_t> right = trial.data.integers;
  std::sort(right.begin(), right.end(), std::greater{});
  trial.expect("descending", sort(trial.queue, trial.upload(trial.data.integers), {.descending = true}),
               right);
}

void sorted_pairs(Trial& trial) {
  const auto& keys = trial.data.singles.special;
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto found = sort_by_key(trial.queue, trial.upload(keys), trial.upload(order));
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return keys[a] < keys[b] || (std::isnan(keys[b]) && !std::isnan(keys[a]));
  });
  std::vector<float> right(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) right[i] = keys[order[i]];
  trial.expect("keys", found.keys, right);
  trial.expect("values", found.values, order);
}

}  // namespace

std::vector<Check> selection_checks() {
  return {{"select", selected},         {"argmax and select", fused},
          {"partition", partitioned},   {"unique and run lengths", runs},
          {"expand", expanded},         {"sort", sorted_keys},
          {"sort by key", sorted_pairs}};
}

}  // namespace cltally::cli::selftest
