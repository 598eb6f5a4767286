// Conversions of single values on the host.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "cltally/error.hpp"
#include "core/types.hpp"

namespace cltally {
namespace {

template <class T>
T read_as(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

/// The bits of the nearest 16-bit float that has so many significant bits.
std::uint16_t short_float_bits(double value, int digits) {
  const unsigned one = 1U << (digits - 1);
  const unsigned infinity = 0x8000 - one;
  const int bias = (1 << (15 - digits)) - 1;
  if (std::isnan(value)) return static_cast<std::uint16_t>(infinity | one / 2);
  const double magnitude = std::min(std::abs(value), std::ldexp(1.0, bias + 1));
  const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
  // A significand that rounds up to a power of two carries into the exponent, as it should.
  const auto significand =
      static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, digits - 1 - exponent)));
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  return static_cast<std::uint16_t>(sign | (static_cast<unsigned>(exponent + bias - 1) * one + significand));
}

/// Exact or rounded to odd, so that it can be rounded again.
template <class Source>
double as_double(Source source) {
  if constexpr (std::is_integral_v<Source>) {
    const bool is_large = std::abs(static_cast<double>(source)) >= 0x1p53;
    if (is_large && (source & 0x7ff) != 0) source = (source & ~Source{0x7ff}) | 0x800;
  }
  return static_cast<double>(source);
}

template <class Source>
Value rounded(Source source, Scalar to) {
  if (to == Scalar::f16) return Half::from(as_double(source));
  if (to == Scalar::bf16) return BFloat16::from(as_double(source));
  if (to == Scalar::f32) return static_cast<float>(source);
  return static_cast<double>(source);
}

[[noreturn]] void does_not_fit(const std::string& value, Type to) {
  throw UsageError("the value " + value + " cannot be held exactly by " + to.name());
}

template <class Integer>
Value from_integer(Integer value, Type to) {
  if (to.is_float()) return rounded(value, to.scalar());
  const std::uint64_t kept = detail::widened(to, &value);
  const bool kept_negative = to.is_signed() && static_cast<std::int64_t>(kept) < 0;
  if (kept != static_cast<std::uint64_t>(value) || kept_negative != (value != 0 && !(value > 0))) {
    does_not_fit(std::to_string(value), to);
  }
  return {to, &value};
}

Value from_real(double value, Type to) {
  if (to.is_float()) return rounded(value, to.scalar());
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) {
    char text[32];
    does_not_fit({text, std::to_chars(std::begin(text), std::end(text), value).ptr}, to);
  }
  return value < 0 ? from_integer(static_cast<std::int64_t>(value), to)
                   : from_integer(static_cast<std::uint64_t>(value), to);
}

Value convert_scalar(Type from, const void* bytes, Type to) {
  if (from == Scalar::f16) return from_real(read_as<Half>(bytes).to_float(), to);
  if (from == Scalar::bf16) return from_real(read_as<BFloat16>(bytes).to_float(), to);
  if (from == Scalar::f32) return from_real(read_as<float>(bytes), to);
  if (from == Scalar::f64) return from_real(read_as<double>(bytes), to);
  const std::uint64_t bits = detail::widened(from, bytes);
  return from.is_signed() ? from_integer(static_cast<std::int64_t>(bits), to) : from_integer(bits, to);
}

}  // namespace

BFloat16 BFloat16::from(double value) noexcept { return {short_float_bits(value, 8)}; }
float BFloat16::to_float() const noexcept { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

Half Half::from(double value) noexcept { return {short_float_bits(value, 11)}; }

float Half::to_float() const noexcept {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float magnitude =
      std::ldexp(static_cast<float>(fraction + (exponent != 0 ? 1024 : 0)), std::max(exponent, 1) - 25);
  if (exponent == 31) {
    magnitude =
        fraction != 0 ? std::numeric_limits<float>::quiet_NaN() : std::numeric_limits<float>::infinity();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

Value::Value(Type type, const void* bytes) : type_(type) {
  std::memcpy(bytes_.data(), bytes, type.size());
  if (type.is_boolean() && bytes_[0] != std::byte{0}) bytes_[0] = std::byte{1};
}

Value Value::to(Type type) const {
  if (type == type_) return *this;
  // As in OpenCL C, a scalar widens to every lane.
  if (type.is_struct() || type_.is_struct() || (type_.lanes() != type.lanes() && type_.lanes() != 1)) {
    throw UsageError("a " + type_.name() + " cannot be converted to " + type.name());
  }
  const Type from = type_.scalar();
  const Type to = type.scalar();
  decltype(bytes_) converted{};
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const Value scalar = convert_scalar(from, &bytes_[lane % type_.lanes() * from.size()], to);
    std::memcpy(&converted[lane * to.size()], scalar.data(), to.size());
  }
  if (type.is_boolean() && converted[0] > std::byte{1})
    does_not_fit(std::to_string(std::to_integer<int>(converted[0])), type);
  return {type, converted.data()};
}

}  // namespace cltally
