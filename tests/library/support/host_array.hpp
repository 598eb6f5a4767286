// Test data on the host. Its type is known at run time, so one compiled test serves every type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "cltally/type.hpp"

namespace cltally::test {

using enum Scalar;

/// Holds any value of any element type exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

constexpr Real infinity = std::numeric_limits<Real>::infinity();
constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

struct FloatFormat {
  /// Significant bits, the hidden one included.
  int digits;
  /// Finite values lie below 2^(max_exponent + 1).
  int max_exponent;

  /// The smallest subnormal is 2^min_exponent().
  [[nodiscard]] int min_exponent() const { return 2 - max_exponent - digits; }
};

[[nodiscard]] FloatFormat format_of(Scalar type);
/// The finite extremes of a type.
[[nodiscard]] Real largest(Scalar type);
[[nodiscard]] Real lowest(Scalar type);
[[nodiscard]] Real two_to(int exponent);

/// Sizes and slices count elements. The accessors count cells: lane l of element i is cell i * lanes + l.
class HostArray {
 public:
  /// All zeros.
  HostArray(Type type, std::uint64_t size) : type_(type), bytes_(size * type.size()) {}
  explicit HostArray(const Value& value);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size() / type_.size(); }
  [[nodiscard]] std::uint64_t cells() const { return bytes_.size() / cell_bytes_; }
  [[nodiscard]] std::byte* data() { return bytes_.data(); }
  [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

  [[nodiscard]] Real at(std::uint64_t cell) const;
  /// Floats round to nearest-even, and a NaN becomes the standard quiet one. Integers wrap.
  void set(std::uint64_t cell, Real number);
  [[nodiscard]] std::uint64_t bits(std::uint64_t cell) const;
  void set_bits(std::uint64_t cell, std::uint64_t bits);

  [[nodiscard]] Value value(std::uint64_t position) const;
  [[nodiscard]] HostArray slice(std::uint64_t first, std::uint64_t size) const;
  /// The elements at these positions.
  [[nodiscard]] HostArray take(const std::vector<std::uint64_t>& positions) const;
  /// These elements over and over, to `size` in all.
  [[nodiscard]] HostArray cycled(std::uint64_t size) const;

 private:
  Type type_;
  std::size_t cell_bytes_ = Type(type_.scalar()).size();
  std::vector<std::byte> bytes_;
};

[[nodiscard]] HostArray numbers(Type type, const std::vector<Real>& cells);
[[nodiscard]] HostArray filled(Type type, std::uint64_t size, Real number);
/// first, first + 1, ...
[[nodiscard]] HostArray counting(Scalar type, std::uint64_t size, Real first = 0);

}  // namespace cltally::test
