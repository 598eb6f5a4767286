// The right answer to each task.
#include <limits>

#include "answer.hpp"
#include "oracle_matrices.hpp"
#include "oracle_rearranging.hpp"
#include "oracle_segments.hpp"
#include "task.hpp"

namespace bench {
namespace {

template <class T, class Term>
std::uint64_t sum(std::uint64_t size, Term term, void* out, float* magnitudes) {
  using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
  Answer<Total>{static_cast<Total*>(out), magnitudes}.store(0, sums_before_parts<T>(size, term).back());
  return 1;
}

template <class T, class Term>
std::uint64_t scan(std::uint64_t size, Term term, Answer<T> answer) {
  const auto before = sums_before_parts<T>(size, term);
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    TrueSum<T> total = before[part];
    for (std::uint64_t i = first; i < last; ++i) {
      total.add(term(i));
      answer.store(i, total);
    }
  });
  return size;
}

template <class T>
std::int64_t argmax(const T* values, std::uint64_t size) {
  std::vector<const T*> highest(parts_for(size));
  in_parts(size, highest.size(), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    highest[part] = std::max_element(values + first, values + last);
  });
  return *std::ranges::max_element(highest, {}, [](const T* value) { return *value; }) - values;
}

template <class T, class Bin, class Term>
void bincount(const Task& task, Bin bin_of, Term term, Answer<T> answer) {
  const std::uint64_t cells = task.bins * task.columns;
  // Every thread has its own bins, so many bins mean few threads.
  constexpr std::uint64_t most_accumulators = std::uint64_t{1} << 24;
  const auto parts = std::clamp<std::uint64_t>(most_accumulators / cells, 1, parts_for(task.size));
  std::vector<std::vector<TrueSum<T>>> bins(parts);
  in_parts(task.size, parts, [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    std::vector<TrueSum<T>> own(cells);
    for (std::uint64_t i = first; i < last; ++i) own.at(bin_of(i)).add(term(i));
    bins[part] = std::move(own);
  });
  for_each_position(cells, [&](std::uint64_t bin) {
    TrueSum<T> total;
    for (const auto& part : bins) total.add(part[bin]);
    answer.store(bin, total);
  });
}

template <class T>
void scatter_max(const Task& task, const T* values, T* out) {
  std::fill_n(out, task.bins, -std::numeric_limits<T>::infinity());
  for (std::uint64_t i = 0; i < task.size; ++i) out[task.index[i]] = std::max(out[task.index[i]], values[i]);
}

/// The values' dimensions are image, offset in the window, and window.
template <class T>
void col2im(const T* values, std::uint64_t pixels, Answer<T> answer) {
  constexpr std::uint64_t area = image_side * image_side;
  for_each_position(pixels, [=](std::uint64_t pixel) {
    TrueSum<T> total;
    for (std::uint64_t offset = 0; offset < 9; ++offset) {
      // A window before the first wraps to one beyond the last.
      const std::uint64_t row = pixel % area / image_side + 1 - offset / 3;
      const std::uint64_t column = pixel % image_side + 1 - offset % 3;
      if (row >= image_side || column >= image_side) continue;
      total.add(values[(pixel / area * 9 + offset) * area + row * image_side + column]);
    }
    answer.store(pixel, total);
  });
}

template <class T>
std::uint64_t solve(const Task& task, void* out, float* magnitudes) {
  const auto* values = static_cast<const T*>(task.values);
  const auto value_at = [=](std::uint64_t i) { return values[i]; };
  const Answer<T> answer{static_cast<T*>(out), magnitudes};
  const auto square = [=](std::uint64_t i) { return values[i] * values[i]; };
  const auto gathered = [&](std::uint64_t i) { return values[task.index[i]]; };
  const auto negative = [=](std::uint64_t i) { return std::min(values[i], T{}); };
  const auto difference = [&](std::uint64_t i) { return values[i] - static_cast<T>(task.index[i]); };
  if (task.is("sum")) return sum<T>(task.size, value_at, out, magnitudes);
  if (task.is("sum_squares")) return sum<T>(task.size, square, out, magnitudes);
  if (task.is("sum_gathered")) return sum<T>(task.size, gathered, out, magnitudes);
  if (task.is("sum_negative")) return sum<T>(task.size, negative, out, magnitudes);
  if (task.is("scan")) return scan(task.size, value_at, answer);
  if (task.is("scan_differences")) return scan(task.size, difference, answer);
  if (const auto length = solve_segments(task, answer)) return *length;
  if constexpr (std::is_same_v<T, std::int32_t>) {
    if (const auto length = solve_rearranging(task, answer.results)) return *length;
    if (const auto length = solve_matrices(task, static_cast<Matrix*>(out))) return *length;
  }
  if (task.is("argmax")) {
    *static_cast<std::int64_t*>(out) = argmax(values, task.size);
    return 1;
  }
  if (task.is("col2im")) {
    col2im(values, task.size / 9, answer);
    return task.size / 9;
  }

  const auto indexed = [&](std::uint64_t i) {
    return task.index[i / task.columns] * task.columns + i % task.columns;
  };
  const auto one = [](std::uint64_t /*i*/) { return 1; };
  const Answer<std::int64_t> counts{static_cast<std::int64_t*>(out), magnitudes};
  if (task.is("bincount") || task.is("plan")) {
    bincount(task, indexed, value_at, answer);
  } else if (task.is("count")) {
    bincount(task, indexed, one, counts);
  } else if (task.is("histogram")) {
    // Exact for whole values and a power of two of bins.
    const double width = 2 * histogram_reach / static_cast<double>(task.bins);
    const auto by_value = [=](std::uint64_t i) {
      return static_cast<std::uint64_t>((static_cast<double>(values[i]) + histogram_reach) / width);
    };
    bincount(task, by_value, one, counts);
  } else if (task.is("scatter_max")) {
    scatter_max(task, values, answer.results);
  } else {
    throw task.unsupported();
  }
  return task.bins * task.columns;
}

}  // namespace
}  // namespace bench

BENCH_EXPORT const char* bench_solve(const bench::Task* task, void* expected, float* magnitudes,
                                     std::uint64_t* length) {
  return bench::error_of([&] {
    *length = bench::with_type(
        task->type, [&](auto zero) { return bench::solve<decltype(zero)>(*task, expected, magnitudes); });
  });
}
