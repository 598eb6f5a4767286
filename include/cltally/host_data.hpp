// Elements outside the device, of any number. They pass through it a chunk at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <ranges>
#include <variant>

#include "cltally/input.hpp"

namespace cltally {

namespace detail {
struct HostAccess;
}

/// Host memory, or elements that a function of yours fetches. It owns neither.
class HostInput {
 public:
  /// Copies `count` elements from position `first` on. Several threads call it at once, for different parts.
  /// What it throws reaches the operation's caller.
  using Reader = std::function<void(std::uint64_t first, std::uint64_t count, void* destination)>;

  HostInput(Type type, const void* data, std::uint64_t size);
  HostInput(Type type, Reader reader, std::uint64_t size);
  template <std::ranges::contiguous_range Range, Element T = std::ranges::range_value_t<Range>>
  HostInput(const Range& values)
      : HostInput(type_of<T>(), std::ranges::data(values), std::ranges::size(values)) {}

  [[nodiscard]] Type type() const noexcept { return type_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

 private:
  friend struct detail::HostAccess;
  Type type_;
  std::uint64_t size_;
  const void* data_ = nullptr;
  Reader reader_;
};

/// Host memory to fill, or a function of yours that takes the elements as they come.
class HostOutput {
 public:
  /// Takes the next `count` elements, on the calling thread. They are gone once it returns.
  using Writer = std::function<void(const void* elements, std::uint64_t count)>;

  HostOutput(Type type, void* data, std::uint64_t size);
  HostOutput(Type type, Writer writer, std::uint64_t size);
  template <std::ranges::contiguous_range Range, Element T = std::ranges::range_value_t<Range>>
  requires std::ranges::borrowed_range<Range> && std::ranges::output_range<Range, T>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a HostOutput is no range
  HostOutput(Range&& values)
      : HostOutput(type_of<T>(), std::ranges::data(values), std::ranges::size(values)) {}

  [[nodiscard]] Type type() const noexcept { return type_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

 private:
  friend struct detail::HostAccess;
  Type type_;
  std::uint64_t size_;
  void* data_ = nullptr;
  Writer writer_;
};

/// A part of a longer input, on the device or on the host.
using Chunk = std::variant<AnyInput, HostInput>;

}  // namespace cltally
