// What sum, scan and bincount share: how they round, and the type of their totals.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "cltally/type.hpp"

namespace cltally {

enum class Precision : std::uint8_t {
  /// The true sum, rounded once to nearest-even: the same bits on every device.
  exact,
  /// Ordinary float additions in a fixed order: the same bits on one device and code path.
  fast,
};

/// The default type of a total: floats keep their type and integers widen to 64 bits.
[[nodiscard]] Type total_type(Type terms);
/// That of a mean or a variance: floats keep their type and integers give doubles.
[[nodiscard]] Type moment_type(Type terms);

namespace detail {

template <class T>
using Widened = std::conditional_t<std::is_integral_v<T>,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>, T>;

/// `Chosen`, or if that is void the default for terms of type T.
template <class Chosen, class T>
using Total = std::conditional_t<std::is_void_v<Chosen>, Widened<T>, Chosen>;

/// Sets an option's result type from a template argument. Throws UsageError if they disagree.
void settle_type(std::optional<Type>& option, Type type);

}  // namespace detail
}  // namespace cltally
