// Views of device memory. Copies and slices share the memory and keep it alive.
#pragma once

#include <cstdint>
#include <memory>
#include <ranges>
#include <vector>

#include "cltally/event.hpp"
#include "cltally/queue.hpp"
#include "cltally/type.hpp"

namespace cltally {

namespace detail {
class Memory;
struct Lineage;
}  // namespace detail

/// An array whose element type is known at run time. Sizes and offsets count elements.
/// One that a call returns remembers that call: later calls and reads wait for it and report its error.
class AnyArray {
 public:
  /// Allocates, without clearing.
  AnyArray(const Queue& queue, Type type, std::uint64_t size);
  /// Views and retains your buffer.
  AnyArray(const Queue& queue, Type type, cl_mem buffer, std::uint64_t size, std::uint64_t offset = 0);

  /// Copies host memory, which is free again on return.
  [[nodiscard]] static AnyArray copy(const Queue& queue, Type type, const void* data, std::uint64_t size);
  /// A read-only array that a CPU device reads in place; other devices get a copy.
  /// Keep the memory alive and unchanged until the calls that use it are done.
  [[nodiscard]] static AnyArray borrow(const Queue& queue, Type type, const void* data, std::uint64_t size);

  [[nodiscard]] Type type() const noexcept { return type_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }
  /// The buffer, for your own OpenCL calls. Retain it to use it beyond this array's life.
  [[nodiscard]] cl_mem native() const noexcept;
  /// Happens when the call that returned this array is done.
  [[nodiscard]] const Event& event() const noexcept { return event_; }

  [[nodiscard]] AnyArray slice(std::uint64_t first, std::uint64_t size) const;

  /// Waits for event(). Throws the IndexError or OverflowError of a call that led to this array, and once
  /// that of a call that wrote its memory through another view.
  void wait() const;
  /// Waits likewise, then copies every element to the host.
  void read(void* destination) const;

 protected:
  void require_type(Type type) const;

 private:
  friend struct detail::Access;
  AnyArray(Queue queue, std::shared_ptr<detail::Memory> memory, Type type, std::uint64_t size);

  Queue queue_;
  std::shared_ptr<detail::Memory> memory_;
  Type type_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  Event event_;
  std::shared_ptr<detail::Lineage> lineage_;
};

template <Element T>
class Array : public AnyArray {
 public:
  using value_type = T;

  Array(const Queue& queue, std::uint64_t size) : AnyArray(queue, type_of<T>(), size) {}
  Array(const Queue& queue, cl_mem buffer, std::uint64_t size, std::uint64_t offset = 0)
      : AnyArray(queue, type_of<T>(), buffer, size, offset) {}
  /// Throws UsageError unless `array` holds T.
  explicit Array(AnyArray array) : AnyArray(std::move(array)) { require_type(type_of<T>()); }

  [[nodiscard]] Array slice(std::uint64_t first, std::uint64_t size) const {
    return Array(AnyArray::slice(first, size));
  }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size());
    read(values.data());
    return values;
  }
};

/// AnyArray::copy for a vector, span or the like.
template <std::ranges::contiguous_range Range, Element T = std::ranges::range_value_t<Range>>
[[nodiscard]] Array<T> to_device(const Queue& queue, const Range& values) {
  return Array<T>(AnyArray::copy(queue, type_of<T>(), std::ranges::data(values), std::ranges::size(values)));
}

/// AnyArray::borrow for a vector, span or the like. A temporary container does not compile.
template <std::ranges::contiguous_range Range, Element T = std::ranges::range_value_t<Range>>
requires std::ranges::borrowed_range<Range>
[[nodiscard]] Array<T> borrow(const Queue& queue, Range&& values) {
  return Array<T>(
      AnyArray::borrow(queue, type_of<T>(), std::ranges::data(values), std::ranges::size(values)));
}

}  // namespace cltally
