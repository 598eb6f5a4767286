#include "stream/host_scalars.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "core/types.hpp"

namespace cltally::detail {

Bits bits_in(const AnyArray& values) {
  const std::size_t size = values.type().size();
  std::vector<std::byte> bytes(values.size() * size);
  values.read(bytes.data());
  Bits bits(values.size());
  for (std::size_t k = 0; k < bits.size(); ++k) std::memcpy(&bits[k], &bytes[k * size], size);
  return bits;
}

AnyArray array_of(const Queue& queue, Type type, const Bits& bits) {
  std::vector<std::byte> bytes(bits.size() * type.size());
  for (std::size_t k = 0; k < bits.size(); ++k) std::memcpy(&bytes[k * type.size()], &bits[k], type.size());
  return AnyArray::copy(queue, type, bytes.data(), bits.size());
}

std::uint64_t nan_bits(Type type) {
  return type.is_float() ? bits_of(Value(std::numeric_limits<double>::quiet_NaN()).to(type)) : 0;
}

std::int64_t badness(const Value& value, bool seeks_lowest, bool zeros_tie) {
  const Type type = value.type();
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size() - 1);
  const std::uint64_t bits = bits_of(value);
  auto key = static_cast<std::int64_t>(type.is_signed() ? widened(type, &bits) : bits - sign);
  if (type.is_float()) {
    const auto size = static_cast<std::int64_t>(bits & ~sign);
    if (size > static_cast<std::int64_t>(bits_of(Value(HUGE_VAL).to(type)))) return INT64_MIN;
    key = bits < sign ? size : -size - (zeros_tie ? 0 : 1);
  }
  return seeks_lowest ? key : ~key;
}

std::int64_t sort_rank(Type type, std::uint64_t bits) {
  const std::int64_t rank = badness(Value(type, &bits), true, true);
  return type.is_float() && rank == INT64_MIN ? INT64_MAX : rank;
}

}  // namespace cltally::detail
