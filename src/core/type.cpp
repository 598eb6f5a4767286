#include <algorithm>
#include <bit>
#include <cctype>
#include <deque>
#include <mutex>

#include "cltally/error.hpp"
#include "cltally/total.hpp"
#include "core/syntax.hpp"
#include "core/types.hpp"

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
      {"char", 1, true, Scalar::i8},    {"uchar", 1, false, Scalar::u8},
      {"short", 2, true, Scalar::i16},  {"ushort", 2, false, Scalar::u16},
      {"int", 4, true, Scalar::i32},    {"uint", 4, false, Scalar::u32},
      {"long", 8, true, Scalar::i64},   {"ulong", 8, false, Scalar::u64},
      {"half", 2, true, Scalar::u16},   {"float", 4, true, Scalar::u32},
      {"double", 8, true, Scalar::u64}, {"bfloat16", 2, true, Scalar::u16}};
  return table[static_cast<std::size_t>(scalar)];
}

const detail::StructLayout* interned(detail::StructLayout layout) {
  // Never destroyed, because a Type in static storage may outlive any other static.
  static auto* const known = new std::deque<detail::StructLayout>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(*known, layout);
  return found != known->end() ? &*found : &known->emplace_back(std::move(layout));
}

/// It has at least two lanes, so that whatever needs a scalar refuses a struct.
Type vector_that_holds(std::size_t size) {
  for (const Scalar word : {Scalar::u32, Scalar::u64, Scalar::u16, Scalar::u8}) {
    const std::size_t words = size / facts_of(word).size;
    if (size % facts_of(word).size == 0 && words >= 2 && words <= 16) {
      return {word, static_cast<unsigned>(std::bit_ceil(words))};
    }
  }
  throw UsageError("size: a struct of " + std::to_string(size) +
                   " bytes is not 2 to 16 words of 1, 2, 4 or 8 bytes");
}

}  // namespace

Type Type::structure(std::string name, std::string definition, std::size_t size, std::vector<Field> fields) {
  if (!detail::is_identifier(name)) throw UsageError("name: \"" + name + "\" is not a C identifier");
  if (definition.find('\0') != std::string::npos) throw UsageError("definition: it holds a NUL character");
  if (fields.empty()) throw UsageError("fields: there are none");
  for (const Field& field : fields) {
    if (!detail::is_identifier(field.name)) {
      throw UsageError("fields: \"" + field.name + "\" is not a C identifier");
    }
    if (field.offset > size ||
        std::max<std::size_t>(field.length, 1) > (size - field.offset) / field.type.size()) {
      throw UsageError("fields: " + field.name + " passes the end of " + name);
    }
  }
  Type type = vector_that_holds(size);
  type.layout_ = interned({std::move(name), std::move(definition), size, std::move(fields)});
  return type;
}

Type::Type(Scalar scalar, unsigned lanes) : scalar_(scalar), lanes_(static_cast<std::uint8_t>(lanes)) {
  if (lanes != 1 && lanes != 2 && lanes != 4 && lanes != 8 && lanes != 16) {
    throw UsageError("lanes: " + std::to_string(lanes) + " is none of 1, 2, 4, 8 and 16");
  }
}

bool Type::is_signed() const noexcept { return facts_of(scalar_).is_signed; }
std::size_t Type::size() const noexcept {
  return is_struct() ? layout_->size : facts_of(scalar_).size * lanes_;
}

std::string Type::name() const {
  if (is_boolean()) return "bool";
  if (is_struct()) return layout_->name;
  const std::string scalar = facts_of(scalar_).name;
  return lanes_ == 1 ? scalar : scalar + (scalar_ == Scalar::bf16 ? "x" : "") + std::to_string(lanes_);
}

Type total_type(Type terms) {
  detail::require_numbers(terms, "values");
  if (terms.is_float()) return terms;
  return {terms.is_signed() || terms.is_boolean() ? Scalar::i64 : Scalar::u64, terms.lanes()};
}

namespace detail {

const StructLayout* layout_of(Type type) noexcept { return type.layout_; }

std::size_t alignment_of(Type type) { return std::size_t{1} << std::countr_zero(type.size()); }

bool is_padded(Type type) { return type.size() != bits_type(type).size(); }

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, is_word_character);
}

Type with_size(Type type, std::size_t size) {
  if (type.size() == size) return type;
  throw UsageError("size: " + type.name() + " is described with " + std::to_string(type.size()) +
                   " bytes, but has " + std::to_string(size));
}

void require_numbers(Type type, const char* argument) {
  if (!type.is_struct()) return;
  throw UsageError(std::string(argument) + ": " + type.name() +
                   " is a struct; give an operator, or pick a field with transform");
}

void require_scalars(Type type, const char* argument) {
  if (type.lanes() != 1)
    throw UsageError(std::string(argument) + ": it must hold scalars, not " + type.name());
}

void require_same_size(const char* argument, std::uint64_t size, const char* other,
                       std::uint64_t other_size) {
  if (size == other_size) return;
  throw UsageError(std::string(argument) + ": it has " + std::to_string(size) + " elements, but " + other +
                   " has " + std::to_string(other_size));
}

void settle_type(std::optional<Type>& option, Type type) {
  if (option && *option != type) {
    throw UsageError("type: " + option->name() + " was asked for, but the result holds " + type.name());
  }
  option = type;
}

void require_length(std::uint64_t size, const char* argument) {
  // Beyond this, positions no longer fit the kernels' block numbers and look-back levels.
  constexpr std::uint64_t max_length = std::uint64_t{1} << 39U;
  if (size <= max_length) return;
  throw UsageError(std::string(argument) + ": its " + std::to_string(size) + " elements are more than 2^39");
}

std::uint64_t bytes_of(Type type, std::uint64_t size) {
  if (size > UINT64_MAX / type.size()) {
    throw DeviceError("an array of " + std::to_string(size) + " " + type.name() +
                      " elements does not fit in any device's memory");
  }
  return size * type.size();
}

bool is_short_float(Type type) { return type.scalar() == Scalar::f16 || type.scalar() == Scalar::bf16; }

Type bits_type(Type type) { return {facts_of(type.scalar()).bits, type.lanes()}; }

std::uint64_t widened(Type type, const void* bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.size());
  const std::uint64_t sign = type.is_signed() ? std::uint64_t{1} << (8 * type.size() - 1) : 0;
  return (bits ^ sign) - sign;
}

std::uint64_t greatest_integer(Type type) {
  if (type.is_boolean()) return 1;
  return UINT64_MAX >> (64 - 8 * type.size() + (type.is_signed() ? 1 : 0));
}

std::uint64_t bits_of(const Value& value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, value.data(), value.type().size());
  return bits;
}

}  // namespace detail
}  // namespace cltally
