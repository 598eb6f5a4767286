// Run-time descriptions of element types, and single values of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace cltally {

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, bf16 };

/// An IEEE binary16 number. `cl_half` cannot serve, being the same C++ type as `uint16_t`.
struct Half {
  std::uint16_t bits = 0;

  /// Rounds to nearest, ties to even.
  [[nodiscard]] static Half from(double value) noexcept;
  [[nodiscard]] float to_float() const noexcept;
};

/// The upper 16 bits of a float: the same range, with 8 significant bits.
struct BFloat16 {
  std::uint16_t bits = 0;

  /// Rounds to nearest, ties to even.
  [[nodiscard]] static BFloat16 from(double value) noexcept;
  [[nodiscard]] float to_float() const noexcept;
};

struct Field;
class Type;

namespace detail {
struct StructLayout;
/// Null unless the type is a struct.
const StructLayout* layout_of(Type type) noexcept;
}  // namespace detail

/// A scalar, a boolean, an OpenCL vector of 2, 4, 8 or 16 lanes, or a struct of yours.
class Type {
 public:
  constexpr Type(Scalar scalar) noexcept : scalar_(scalar) {}
  Type(Scalar scalar, unsigned lanes);

  /// A byte that is true, and counts as 1, unless it is 0. Results hold only 0 and 1. Its scalar() is u8.
  [[nodiscard]] static constexpr Type boolean() noexcept {
    Type type(Scalar::u8);
    type.is_boolean_ = true;
    return type;
  }

  /// `definition` is OpenCL C that declares the typedef `name`. `size` and `fields` describe the host's
  /// struct, and a call throws CompileError if its device lays the struct out otherwise.
  [[nodiscard]] static Type structure(std::string name, std::string definition, std::size_t size,
                                      std::vector<Field> fields);

  [[nodiscard]] constexpr bool is_struct() const noexcept { return layout_ != nullptr; }
  [[nodiscard]] constexpr bool is_boolean() const noexcept { return is_boolean_; }
  /// For a struct, scalar() and lanes() describe an unsigned vector that can hold its bytes.
  [[nodiscard]] constexpr Scalar scalar() const noexcept { return scalar_; }
  [[nodiscard]] constexpr unsigned lanes() const noexcept { return lanes_; }
  [[nodiscard]] constexpr bool is_float() const noexcept { return scalar_ >= Scalar::f16; }
  /// True for floats too.
  [[nodiscard]] bool is_signed() const noexcept;
  /// In bytes.
  [[nodiscard]] std::size_t size() const noexcept;
  /// As OpenCL C spells it: "uint", "float4". It lacks "bfloat16" and its vectors, such as "bfloat16x4".
  [[nodiscard]] std::string name() const;

  friend constexpr bool operator==(Type, Type) = default;

 private:
  friend const detail::StructLayout* detail::layout_of(Type type) noexcept;
  Scalar scalar_;
  std::uint8_t lanes_ = 1;
  bool is_boolean_ = false;
  const detail::StructLayout* layout_ = nullptr;
};

template <class T>
concept Number =
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
    std::is_same_v<T, double> || std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

/// `cl_float4` and its relatives.
template <class T>
concept Vector = std::is_union_v<T> && Number<std::remove_extent_t<decltype(T::s)>>;

/// To make your struct an element, specialise this with a `static Type type()` that calls Type::structure.
template <class T>
struct Describe {};

template <class T>
concept Struct = std::is_trivially_copyable_v<T> && std::is_same_v<decltype(Describe<T>::type()), Type>;

template <class T>
concept Element = Number<T> || Vector<T> || Struct<T>;

namespace detail {
/// Throws UsageError unless the type has this size.
Type with_size(Type type, std::size_t size);
}  // namespace detail

template <Element T>
[[nodiscard]] Type type_of() {
  if constexpr (Struct<T>) {
    static const Type described = detail::with_size(Describe<T>::type(), sizeof(T));
    return described;
  } else if constexpr (Vector<T>) {
    return {type_of<std::remove_extent_t<decltype(T::s)>>().scalar(), std::extent_v<decltype(T::s)>};
  } else if constexpr (std::is_same_v<T, Half>) {
    return Scalar::f16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return Scalar::bf16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::f32 : Scalar::f64;
  } else {
    constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<Scalar>(2 * width + std::is_unsigned_v<T>);
  }
}

/// A member of a struct, as the host lays it out.
struct Field {
  Field(std::string identifier, Type element, std::size_t byte_offset, std::size_t array_length = 0)
      : name(std::move(identifier)), type(element), offset(byte_offset), length(array_length) {}

  /// `{"mass", &Particle::mass}`
  template <class Owner, class Member>
  Field(std::string identifier, Member Owner::*member)
      : Field(std::move(identifier), type_of<std::remove_extent_t<Member>>(), 0, std::extent_v<Member>) {
    const Owner owner{};
    offset = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&(owner.*member)) -
                                      reinterpret_cast<const std::byte*>(&owner));
  }

  friend bool operator==(const Field&, const Field&) = default;

  std::string name;
  Type type;
  std::size_t offset;
  /// 0 unless the member is an array.
  std::size_t length;
};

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
