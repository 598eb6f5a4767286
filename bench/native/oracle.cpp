// The right answer to each task, and the comparison of a contestant's result with it.

#include <limits>

#include "parallel.hpp"
#include "task.hpp"
#include "true_sum.hpp"

namespace bench {
namespace {

template <class T>
struct Answer {
  T* results;
  /// Beside each float total, the sum of its terms' absolute values.
  float* magnitudes;

  void store(std::uint64_t i, const TrueSum<T>& total) const {
    results[i] = total.template rounded<T>();
    if constexpr (std::is_floating_point_v<T>) magnitudes[i] = total.magnitude();
  }
};

/// For each part of [0, size), the sum of the terms before it; then the sum of them all.
template <class T, class Term>
std::vector<TrueSum<T>> sums_before_parts(std::uint64_t size, Term term) {
  std::vector<TrueSum<T>> sums(parts_for(size) + 1);
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    TrueSum<T> total;
    for (std::uint64_t i = first; i < last; ++i) total.add(term(i));
    sums[part + 1] = total;
  });
  for (std::size_t part = 1; part < sums.size(); ++part) sums[part].add(sums[part - 1]);
  return sums;
}

template <class T>
void scan(const T* values, std::uint64_t size, Answer<T> answer) {
  const auto before = sums_before_parts<T>(size, [=](std::uint64_t i) { return values[i]; });
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    TrueSum<T> total = before[part];
    for (std::uint64_t i = first; i < last; ++i) {
      total.add(values[i]);
      answer.store(i, total);
    }
  });
}

template <class T>
std::int64_t argmax(const T* values, std::uint64_t size) {
  std::vector<const T*> highest(parts_for(size));
  in_parts(size, highest.size(), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    highest[part] = std::max_element(values + first, values + last);
  });
  return *std::ranges::max_element(highest, {}, [](const T* value) { return *value; }) - values;
}

template <class T>
std::uint64_t select_negative(const T* values, std::uint64_t size, T* out) {
  const auto before = sums_before_parts<int>(size, [=](std::uint64_t i) { return values[i] < 0 ? 1 : 0; });
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    std::copy_if(values + first, values + last, out + before[part].template rounded<std::uint64_t>(),
                 [](T x) { return x < 0; });
  });
  return before.back().template rounded<std::uint64_t>();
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
  if (task.is("sum")) {
    using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
    Answer<Total>{static_cast<Total*>(out), magnitudes}.store(
        0, sums_before_parts<T>(task.size, value_at).back());
    return 1;
  }
  if (task.is("argmax")) {
    *static_cast<std::int64_t*>(out) = argmax(values, task.size);
    return 1;
  }
  if (task.is("scan")) {
    scan(values, task.size, answer);
    return task.size;
  }
  if (task.is("select")) return select_negative(values, task.size, answer.results);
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

template <class Matches>
std::uint64_t first_mismatch(std::uint64_t length, Matches matches) {
  std::vector<std::uint64_t> found(parts_for(length), length);
  in_parts(length, found.size(), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    while (first < last && matches(first)) ++first;
    if (first < last) found[part] = first;
  });
  return std::ranges::min(found);
}

template <class T>
std::uint64_t compare(const T* got, const T* expected, const float* magnitudes, std::uint64_t length,
                      double tolerance) {
  if (tolerance == 0) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return first_mismatch(length, [=](std::uint64_t i) {
      return std::bit_cast<Bits>(got[i]) == std::bit_cast<Bits>(expected[i]);
    });
  }
  return first_mismatch(length, [=](std::uint64_t i) {
    return std::abs(static_cast<double>(got[i]) - static_cast<double>(expected[i])) <=
           tolerance * magnitudes[i];
  });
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

/// Finds the first wrong element, or `length`. A tolerance of 0 compares bits.
BENCH_EXPORT const char* bench_compare(const char* type, const void* got, const void* expected,
                                       const float* magnitudes, std::uint64_t length, double tolerance,
                                       std::uint64_t* position) {
  return bench::error_of([&] {
    *position = bench::with_type(type, [&](auto zero) {
      using T = decltype(zero);
      return bench::compare(static_cast<const T*>(got), static_cast<const T*>(expected), magnitudes, length,
                            tolerance);
    });
  });
}
