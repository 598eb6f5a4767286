// The right answers to the jobs with a user's operator.
#pragma once

#include <numeric>
#include <optional>

#include "matrix.hpp"
#include "task.hpp"

namespace bench {

/// Returns the answer's length, or nothing if the job is of another kind.
inline std::optional<std::uint64_t> solve_matrices(const Task& task, Matrix* out) {
  if (!task.is("reduce_matrices") && !task.is("scan_matrices")) return std::nullopt;
  const auto* first = static_cast<const Matrix*>(task.values);
  const Matrix* last = first + task.size / matrix_words;
  if (task.is("scan_matrices")) {
    std::partial_sum(first, last, out, Multiply{});
    return task.size;
  }
  *out = std::accumulate(first + 1, last, *first, Multiply{});
  return matrix_words;
}

}  // namespace bench
