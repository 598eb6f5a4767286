// The right answers to the jobs on segments, or runs of equal keys.
#pragma once

#include <cstring>
#include <optional>

#include "answer.hpp"
#include "task.hpp"

namespace bench {

/// Calls `work(segment, first, last)` for each segment, in the thread whose part it starts in.
template <class Work>
void for_each_segment(const Task& task, Work work) {
  in_parts(task.size, parts_for(task.size), [&](std::uint64_t /*part*/, std::uint64_t i, std::uint64_t last) {
    while (i != 0 && i < last && task.index[i] == task.index[i - 1]) ++i;
    while (i < last) {
      const std::uint64_t first = i;
      while (i < task.size && task.index[i] == task.index[first]) ++i;
      work(static_cast<std::uint64_t>(task.index[first]), first, i);
    }
  });
}

/// Returns the answer's length, or nothing if the job is of another kind.
template <class T>
std::optional<std::uint64_t> solve_segments(const Task& task, Answer<T> answer) {
  const auto* values = static_cast<const T*>(task.values);
  const bool scans = task.is("scan_segments") || task.is("scan_by_key");
  const bool has_keys = task.is("reduce_by_key") || task.is("run_lengths") || task.is("unique");
  if (!scans && !has_keys && !task.is("reduce_segments")) return std::nullopt;

  const std::uint64_t keys = has_keys ? task.segments() : 0;
  for_each_position(keys, [&](std::uint64_t segment) {
    // Among float totals a key keeps its bits, and is allowed no error.
    const auto key = static_cast<std::int32_t>(segment);
    std::memcpy(answer.results + segment, &key, sizeof key);
    answer.magnitudes[segment] = 0;
  });
  if (task.is("unique")) return keys;

  const bool counts = task.is("run_lengths");
  for_each_segment(task, [&](std::uint64_t segment, std::uint64_t first, std::uint64_t last) {
    TrueSum<T> total;
    for (std::uint64_t i = first; i < last; ++i) {
      total.add(counts ? 1 : values[i]);
      if (scans) answer.store(i, total);
    }
    if (!scans) answer.store(keys + segment, total);
  });
  return scans ? task.size : keys + task.segments();
}

}  // namespace bench
