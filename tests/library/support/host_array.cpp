#include "support/host_array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace cltally::test {
namespace {

static_assert(std::endian::native == std::endian::little, "a cell is copied as the low bytes of a word");

// The library's Half is under test, so the tests convert halves themselves.
constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t half_infinity = 0x7c00;
constexpr std::uint64_t half_nan = 0x7e00;

Real half_to_number(std::uint64_t bits) {
  const std::uint64_t magnitude = bits & ~half_sign;
  if (magnitude > half_infinity) return not_a_number;
  const int binade = std::max(static_cast<int>(magnitude >> 10) - 1, 0);
  const auto steps = static_cast<Real>(magnitude) - static_cast<Real>(1024 * binade);
  const Real number = magnitude == half_infinity ? infinity : std::ldexp(steps, binade - 24);
  return (bits & half_sign) != 0 ? -number : number;
}

std::uint64_t number_to_half(Real number) {
  const std::uint64_t sign = std::signbit(number) ? half_sign : 0;
  const Real magnitude = std::fabs(number);
  if (magnitude >= 65536) return sign | half_infinity;
  const int binade = std::max(std::ilogb(magnitude), -14) + 14;
  const Real steps = std::nearbyint(std::ldexp(magnitude, 24 - binade));
  return sign | (static_cast<std::uint64_t>(steps) + 1024 * static_cast<std::uint64_t>(binade));
}

std::uint64_t number_to_bfloat16(Real number) {
  const int unit = std::clamp(std::ilogb(number), -126, 128) - 7;
  const Real rounded = std::ldexp(std::nearbyint(std::ldexp(number, -unit)), unit);
  const Real held = std::fabs(rounded) < two_to(128) ? rounded : std::copysign(infinity, rounded);
  return std::bit_cast<std::uint32_t>(static_cast<float>(held)) >> 16U;
}

std::uint64_t encode(Scalar type, Real number) {
  const bool is_nan = std::isnan(number);
  switch (type) {
    case f16:
      return is_nan ? half_nan : number_to_half(number);
    case bf16:
      return is_nan ? 0x7fc0 : number_to_bfloat16(number);
    case f32:
      return is_nan ? 0x7fc0'0000 : std::bit_cast<std::uint32_t>(static_cast<float>(number));
    case f64:
      return is_nan ? 0x7ff8'0000'0000'0000 : std::bit_cast<std::uint64_t>(static_cast<double>(number));
    default:
      return number < 0 ? 0 - static_cast<std::uint64_t>(-number) : static_cast<std::uint64_t>(number);
  }
}

}  // namespace

FloatFormat format_of(Scalar type) {
  if (type == f16) return {11, 15};
  if (type == bf16) return {8, 127};
  return type == f32 ? FloatFormat{24, 127} : FloatFormat{53, 1023};
}

Real two_to(int exponent) { return std::ldexp(Real{1}, exponent); }

Real largest(Scalar type) {
  if (Type(type).is_float()) {
    const FloatFormat format = format_of(type);
    return (2 - two_to(1 - format.digits)) * two_to(format.max_exponent);
  }
  return two_to(8 * static_cast<int>(Type(type).size()) - (Type(type).is_signed() ? 1 : 0)) - 1;
}

Real lowest(Scalar type) {
  if (Type(type).is_float()) return -largest(type);
  return Type(type).is_signed() ? -largest(type) - 1 : 0;
}

HostArray::HostArray(const Value& value) : HostArray(value.type(), 1) {
  std::memcpy(data(), value.data(), bytes_.size());
}

Real HostArray::at(std::uint64_t cell) const {
  const std::uint64_t word = bits(cell);
  switch (type_.scalar()) {
    case f16:
      return half_to_number(word);
    case bf16:
      return std::bit_cast<float>(static_cast<std::uint32_t>(word << 16U));
    case f32:
      return std::bit_cast<float>(static_cast<std::uint32_t>(word));
    case f64:
      return std::bit_cast<double>(word);
    default:
      if (!type_.is_signed()) return static_cast<Real>(word);
      const std::size_t unused = 64 - 8 * cell_bytes_;
      return static_cast<Real>(static_cast<std::int64_t>(word << unused) >> unused);
  }
}

void HostArray::set(std::uint64_t cell, Real number) { set_bits(cell, encode(type_.scalar(), number)); }

std::uint64_t HostArray::bits(std::uint64_t cell) const {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes_.at(cell * cell_bytes_), cell_bytes_);
  return word;
}

void HostArray::set_bits(std::uint64_t cell, std::uint64_t bits) {
  std::memcpy(&bytes_.at(cell * cell_bytes_), &bits, cell_bytes_);
}

Value HostArray::value(std::uint64_t position) const { return {type_, &bytes_.at(position * type_.size())}; }

HostArray HostArray::slice(std::uint64_t first, std::uint64_t size) const {
  HostArray part(type_, size);
  std::copy_n(data() + first * type_.size(), part.bytes_.size(), part.data());
  return part;
}

HostArray HostArray::take(const std::vector<std::uint64_t>& positions) const {
  HostArray taken(type_, positions.size());
  const std::size_t bytes = type_.size();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    std::copy_n(&bytes_.at(positions[i] * bytes), bytes, taken.data() + i * bytes);
  }
  return taken;
}

HostArray HostArray::cycled(std::uint64_t size) const {
  HostArray whole(type_, size);
  for (std::size_t done = 0; done < whole.bytes_.size(); done += bytes_.size()) {
    std::copy_n(data(), std::min(bytes_.size(), whole.bytes_.size() - done), whole.data() + done);
  }
  return whole;
}

HostArray numbers(Type type, const std::vector<Real>& cells) {
  HostArray array(type, cells.size() / type.lanes());
  for (std::size_t cell = 0; cell < cells.size(); ++cell) array.set(cell, cells[cell]);
  return array;
}

HostArray filled(Type type, std::uint64_t size, Real number) {
  return numbers(type, std::vector<Real>(type.lanes(), number)).cycled(size);
}

HostArray counting(Scalar type, std::uint64_t size, Real first) {
  HostArray array(type, size);
  for (std::uint64_t i = 0; i < size; ++i) array.set(i, first + static_cast<Real>(i));
  return array;
}

}  // namespace cltally::test
