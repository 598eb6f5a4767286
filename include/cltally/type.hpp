// Run-time descriptions of element types, and single values of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace cltally {

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

/// An IEEE binary16 number. `cl_half` cannot serve, being the same C++ type as `uint16_t`.
struct Half {
  std::uint16_t bits = 0;

  /// Rounds to nearest, ties to even.
  [[nodiscard]] static Half from(double value) noexcept;
  [[nodiscard]] float to_float() const noexcept;
};

/// A scalar, or an OpenCL vector of 2, 4, 8 or 16 lanes.
class Type {
 public:
  constexpr Type(Scalar scalar) noexcept : scalar_(scalar) {}
  Type(Scalar scalar, unsigned lanes);

  [[nodiscard]] constexpr Scalar scalar() const noexcept { return scalar_; }
  [[nodiscard]] constexpr unsigned lanes() const noexcept { return lanes_; }
  [[nodiscard]] constexpr bool is_float() const noexcept { return scalar_ >= Scalar::f16; }
  /// True for floats too.
  [[nodiscard]] bool is_signed() const noexcept;
  /// In bytes.
  [[nodiscard]] std::size_t size() const noexcept;
  /// As OpenCL C spells it: "uint", "float4".
  [[nodiscard]] std::string name() const;

  friend constexpr bool operator==(Type, Type) = default;

 private:
  Scalar scalar_;
  std::uint8_t lanes_ = 1;
};

template <class T>
concept Number = (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) ||
                 std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, Half>;

/// `cl_float4` and its relatives.
template <class T>
concept Vector = std::is_union_v<T> && Number<std::remove_extent_t<decltype(T::s)>>;

template <class T>
concept Element = Number<T> || Vector<T>;

template <Element T>
[[nodiscard]] Type type_of() {
  if constexpr (Vector<T>) {
    return {type_of<std::remove_extent_t<decltype(T::s)>>().scalar(), std::extent_v<decltype(T::s)>};
  } else if constexpr (std::is_same_v<T, Half>) {
    return Scalar::f16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::f32 : Scalar::f64;
  } else {
    constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<Scalar>(2 * width + std::is_unsigned_v<T>);
  }
}

/// One element whose type is known at run time.
class Value {
 public:
  template <Element T>
  Value(const T& value) : Value(type_of<T>(), &value) {}
  Value(Type type, const void* bytes);

  [[nodiscard]] Type type() const noexcept { return type_; }
  [[nodiscard]] const void* data() const noexcept { return bytes_.data(); }

  /// Rounds to a float type. Throws UsageError if an integer type cannot hold the value exactly.
  [[nodiscard]] Value to(Type type) const;

  template <Element T>
  [[nodiscard]] T as() const {
    T result;
    std::memcpy(static_cast<void*>(&result), to(type_of<T>()).data(), sizeof result);
    return result;
  }

 private:
  Type type_;
  std::array<std::byte, 128> bytes_{};
};

}  // namespace cltally
