// The right answers to the jobs that move 32-bit integers.
#pragma once

#include <functional>
#include <optional>

#include "answer.hpp"
#include "task.hpp"

namespace bench {

template <class Keeps>
std::uint64_t select(const std::int32_t* values, std::uint64_t size, Keeps keeps, std::int32_t* out) {
  const auto before = sums_before_parts<int>(size, [=](std::uint64_t i) { return keeps(values[i]) ? 1 : 0; });
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    std::copy_if(values + first, values + last, out + before[part].template rounded<std::uint64_t>(), keeps);
  });
  return before.back().template rounded<std::uint64_t>();
}

/// The keys in order and then, for pairs, the index in that order. Each thread sorts a range of keys.
inline std::uint64_t sort(const Task& task, const std::int32_t* keys, std::int32_t* out) {
  const bool pairs = task.is("sort_pairs");
  const auto sort_range = [&](std::uint64_t /*part*/, std::uint64_t lowest, std::uint64_t beyond) {
    std::vector<std::uint64_t> ranks_and_positions;
    std::uint64_t slot = 0;
    for (std::uint64_t i = 0; i < task.size; ++i) {
      const std::uint64_t rank = static_cast<std::uint32_t>(keys[i]) ^ 0x80000000U;
      slot += rank < lowest ? 1 : 0;
      if (rank - lowest < beyond - lowest) ranks_and_positions.push_back(rank << 32 | i);
    }
    std::ranges::sort(ranks_and_positions);
    for (const std::uint64_t entry : ranks_and_positions) {
      const auto position = static_cast<std::uint32_t>(entry);
      if (pairs) out[task.size + slot] = task.index[position];
      out[slot++] = keys[position];
    }
  };
  in_parts(std::uint64_t{1} << 32, parts_for(task.size), sort_range);
  return pairs ? 2 * task.size : task.size;
}

/// Returns the answer's length, or nothing if the job is of another kind.
inline std::optional<std::uint64_t> solve_rearranging(const Task& task, std::int32_t* out) {
  const auto* values = static_cast<const std::int32_t*>(task.values);
  const auto is_negative = [](std::int32_t x) { return x < 0; };
  if (task.is("select")) return select(values, task.size, is_negative, out);
  if (task.is("partition")) {
    const std::uint64_t matching = select(values, task.size, is_negative, out);
    return matching + select(values, task.size, std::not_fn(is_negative), out + matching);
  }
  if (task.is("sort") || task.is("sort_pairs")) return sort(task, values, out);
  if (task.is("append")) {
    // Records come in any order, so the result is what each item appended.
    const std::int32_t limit = task.append_below();
    for_each_position(task.size,
                      [=](std::uint64_t i) { out[i] = values[i] < limit ? values[i] : not_appended; });
    return task.size;
  }
  return std::nullopt;
}

}  // namespace bench
