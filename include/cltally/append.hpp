// The host's side of cltally_append and cltally_reserve in <cltally.cl>.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cltally/select.hpp"

namespace cltally {

struct AppendOptions {
  /// If the records do not fit, the arrays grow and the kernels run again. The call then waits for the
  /// device.
  bool grow = false;
  /// The arrays grow no further than this.
  std::optional<std::uint64_t> max_capacity{};
  WaitList after{};
};

/// Parallel arrays that your kernels append records to, and the counter that hands out their slots.
/// Kernels on the list's queue need no events, even if it is out of order.
class AppendList {
 public:
  /// New arrays, one of each type. With no types it only counts.
  AppendList(const Queue& queue, const std::vector<Type>& types, std::uint64_t capacity);
  /// Your arrays. The capacity is the size of the shortest.
  AppendList(const Queue& queue, std::vector<AnyArray> columns);

  AppendList(AppendList&&) noexcept = default;
  AppendList& operator=(AppendList&&) noexcept = default;
  AppendList(const AppendList&) = delete;
  AppendList& operator=(const AppendList&) = delete;
  ~AppendList() = default;

  /// For the kernel's `global cltally_list*` parameter.
  [[nodiscard]] cl_mem counter() const noexcept { return counter_.native(); }
  [[nodiscard]] std::uint64_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] std::size_t columns() const noexcept { return columns_.size(); }
  /// A whole array. Give its native() to the kernel.
  [[nodiscard]] const AnyArray& column(std::size_t column) const;

  /// Empties the list, calls `launch` to enqueue your kernels, and returns result(). `launch` must ask for
  /// the columns each time, since growing replaces them.
  Selection run(const std::function<void()>& launch, const AppendOptions& options = {});

  /// Empties the list; a new one is empty. Kernels on other queues must wait for the event.
  Event reset(const WaitList& after = {});
  /// Empties the list, and if it has less room replaces the arrays by new ones.
  Event reserve(std::uint64_t capacity, const WaitList& after = {});
  /// What the kernels enqueued so far have appended, in no fixed order. It views the arrays.
  [[nodiscard]] Selection result(const WaitList& after = {}) const;

 private:
  Queue queue_;
  std::vector<AnyArray> columns_;
  std::uint64_t capacity_;
  AnyArray counter_;
};

}  // namespace cltally
