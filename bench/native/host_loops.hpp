// The plain loops that the oneTBB and OpenMP peers share. Each peer says how threads divide them.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "contestant.hpp"

namespace bench {

template <class T>
T sum_of(std::span<const T> values) {
  T total = 0;
#pragma omp simd reduction(+ : total)
  for (std::size_t i = 0; i < values.size(); ++i) total += values[i];
  return total;
}

template <class T>
class HostTrial final : public Trial {
 public:
  /// Fills the output and returns how much of it.
  using Call = std::function<std::uint64_t(T* out)>;

  HostTrial(std::uint64_t room, Call call) : room_(room), call_(std::move(call)) {
    // cltally's arrays and the inputs are on huge pages too.
    constexpr std::size_t huge_page = 2U << 20U;
    const std::size_t bytes = (room * sizeof(T) / huge_page + 1) * huge_page;
    out_.reset(static_cast<T*>(std::aligned_alloc(huge_page, bytes)));
    if (!out_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(out_.get(), bytes, MADV_HUGEPAGE);
#endif
  }

  void call() override { length_ = call_(out_.get()); }
  void wait() override {}
  void poison() override { std::memset(out_.get(), poison_byte, room_ * sizeof(T)); }

  std::uint64_t fetch(void* out) override {
    std::copy_n(out_.get(), length_, static_cast<T*>(out));
    return length_;
  }

 private:
  std::uint64_t room_;
  Call call_;
  std::unique_ptr<T, void (*)(void*)> out_{nullptr, std::free};
  std::uint64_t length_ = 0;
};

/// `Threads` has these static members, where each callback takes a range as `first, last`:
///   describe()
///   reduce(size, zero, add(first, last, Total&), join(Total&, const Total&)), which returns the total
///   scan<Total>(size, total_of(first, last), write(first, last, before)), where write returns the total
///   up to `last`, and scan that of everything
template <class Threads>
class HostLoops final : public Contestant {
 public:
  [[nodiscard]] std::string describe() const override { return Threads::describe(); }
  void probe() override {}

  std::unique_ptr<Trial> prepare(const Task& task) override {
    return with_type(task.type, [&](auto zero) -> std::unique_ptr<Trial> {
      const std::span values(static_cast<const decltype(zero)*>(task.values), task.size);
      if (task.is("sum")) return sum(values);
      if (task.is("scan")) return scan(values);
      if (task.is("select")) return select(values);
      if (task.is("bincount") && task.columns == 1) return bincount(values, task.index, task.bins);
      throw task.unsupported();
    });
  }

 private:
  using Position = std::uint64_t;

  template <class T>
  static std::unique_ptr<Trial> sum(std::span<const T> values) {
    using Result = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
    return std::make_unique<HostTrial<Result>>(1, [=](Result* out) {
      *out = Threads::reduce(
          values.size(), T{},
          [=](Position first, Position last, T& total) {
            total += sum_of(values.subspan(first, last - first));
          },
          [](T& total, T other) { total += other; });
      return 1;
    });
  }

  template <class T>
  static std::unique_ptr<Trial> scan(std::span<const T> values) {
    return std::make_unique<HostTrial<T>>(values.size(), [=](T* out) {
      Threads::template scan<T>(
          values.size(),
          [=](Position first, Position last) { return sum_of(values.subspan(first, last - first)); },
          [=](Position first, Position last, T running) {
            for (Position i = first; i < last; ++i) out[i] = running += values[i];
            return running;
          });
      return values.size();
    });
  }

  template <class T>
  static std::unique_ptr<Trial> select(std::span<const T> values) {
    return std::make_unique<HostTrial<T>>(values.size(), [in = values.data(), size = values.size()](T* out) {
      const auto is_kept = [](T x) { return x < 0; };
      return Threads::template scan<std::ptrdiff_t>(
          size, [=](Position first, Position last) { return std::count_if(in + first, in + last, is_kept); },
          [=](Position first, Position last, std::ptrdiff_t slot) {
            return std::copy_if(in + first, in + last, out + slot, is_kept) - out;
          });
    });
  }

  template <class T>
  static std::unique_ptr<Trial> bincount(std::span<const T> weights, const std::int32_t* index,
                                         std::uint64_t bins) {
    using Bins = std::vector<T>;
    return std::make_unique<HostTrial<T>>(bins, [=](T* out) {
      const Bins totals = Threads::reduce(
          weights.size(), Bins(bins),
          [=](Position first, Position last, Bins& own) {
            for (Position i = first; i < last; ++i) own[index[i]] += weights[i];
          },
          [](Bins& own, const Bins& other) {
            for (std::size_t bin = 0; bin < own.size(); ++bin) own[bin] += other[bin];
          });
      std::ranges::copy(totals, out);
      return bins;
    });
  }
};

}  // namespace bench
