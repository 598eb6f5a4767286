#include "cltally/error.hpp"
#include "cltally/total.hpp"
#include "runtime/types.hpp"

namespace cltally {
namespace {

struct ScalarFacts {
  const char* name;
  std::size_t size;
  bool is_signed;
  Scalar bits;
};

const ScalarFacts& facts_of(Scalar scalar) {
  static constexpr ScalarFacts table[] = {
      {"char", 1, true, Scalar::i8},     {"uchar", 1, false, Scalar::u8},  {"short", 2, true, Scalar::i16},
      {"ushort", 2, false, Scalar::u16}, {"int", 4, true, Scalar::i32},    {"uint", 4, false, Scalar::u32},
      {"long", 8, true, Scalar::i64},    {"ulong", 8, false, Scalar::u64}, {"half", 2, true, Scalar::u16},
      {"float", 4, true, Scalar::u32},   {"double", 8, true, Scalar::u64}};
  return table[static_cast<std::size_t>(scalar)];
}

}  // namespace

Type::Type(Scalar scalar, unsigned lanes) : scalar_(scalar), lanes_(static_cast<std::uint8_t>(lanes)) {
  if (lanes != 1 && lanes != 2 && lanes != 4 && lanes != 8 && lanes != 16) {
    throw UsageError("lanes: " + std::to_string(lanes) + " is none of 1, 2, 4, 8 and 16");
  }
}

bool Type::is_signed() const noexcept { return facts_of(scalar_).is_signed; }
std::size_t Type::size() const noexcept { return facts_of(scalar_).size * lanes_; }
std::string Type::name() const { return facts_of(scalar_).name + (lanes_ > 1 ? std::to_string(lanes_) : ""); }

Type total_type(Type terms) {
  if (terms.is_float()) return terms;
  return {terms.is_signed() ? Scalar::i64 : Scalar::u64, terms.lanes()};
}

namespace detail {

void settle_type(std::optional<Type>& option, Type type) {
  if (option && *option != type) {
    throw UsageError("type: " + option->name() + " was asked for, but the result holds " + type.name());
  }
  option = type;
}

std::uint64_t bytes_of(Type type, std::uint64_t size) {
  if (size > UINT64_MAX / type.size()) {
    throw DeviceError("an array of " + std::to_string(size) + " " + type.name() +
                      " elements does not fit in any device's memory");
  }
  return size * type.size();
}

Type bits_type(Type type) { return {facts_of(type.scalar()).bits, type.lanes()}; }

std::uint64_t widened(Type type, const void* bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.size());
  const std::uint64_t sign = type.is_signed() ? std::uint64_t{1} << (8 * type.size() - 1) : 0;
  return (bits ^ sign) - sign;
}

}  // namespace detail
}  // namespace cltally
