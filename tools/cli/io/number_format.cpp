#include "io/number_format.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <cmath>
#include <cstring>

namespace cltally::cli {
namespace {

/// Enough for -2.2250738585072014e-308 and a line end.
constexpr std::size_t longest_line = 25;

double decimal_value(const std::string& text) {
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The double whose shortest form is that of the half or bfloat16. fmt has no such types.
template <class Short>
double shortest_decimal(Short half) {
  const double value = half.to_float();
  if (!std::isfinite(value) || value == 0) return value;
  for (int scale = static_cast<int>(std::floor(std::log10(std::abs(value))));; --scale) {
    const double nearest = std::nearbyint(value / std::pow(10.0, scale));
    // Above a power of two the halves are twice as far apart, so the next decimal up may fit instead.
    for (const double digits : {nearest, nearest + std::copysign(1.0, value)}) {
      const double candidate = decimal_value(fmt::format("{}e{}", digits, scale));
      if (Short::from(candidate).bits == half.bits) return candidate;
    }
  }
}

template <class T>
char* write_number(char* out, T value) {
  if constexpr (std::is_class_v<T>) {
    return write_number(out, shortest_decimal(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
  } else {
    return fmt::format_to(out, FMT_COMPILE("{}"), +value);
  }
}

template <class T>
void append_all(std::string& text, const void* elements, std::size_t count) {
  const std::size_t old_size = text.size();
  text.resize(old_size + count * longest_line);
  char* out = text.data() + old_size;
  for (std::size_t i = 0; i < count; ++i) {
    T value;
    std::memcpy(static_cast<void*>(&value), static_cast<const char*>(elements) + i * sizeof(T), sizeof(T));
    out = write_number(out, value);
    *out++ = '\n';
  }
  text.resize(out - text.data());
}

}  // namespace

void append_lines(std::string& text, Scalar scalar, const void* elements, std::size_t count) {
  switch (scalar) {
    case Scalar::i8:
      return append_all<std::int8_t>(text, elements, count);
    case Scalar::u8:
      return append_all<std::uint8_t>(text, elements, count);
    case Scalar::i16:
      return append_all<std::int16_t>(text, elements, count);
    case Scalar::u16:
      return append_all<std::uint16_t>(text, elements, count);
    case Scalar::i32:
      return append_all<std::int32_t>(text, elements, count);
    case Scalar::u32:
      return append_all<std::uint32_t>(text, elements, count);
    case Scalar::i64:
      return append_all<std::int64_t>(text, elements, count);
    case Scalar::u64:
      return append_all<std::uint64_t>(text, elements, count);
    case Scalar::f16:
      return append_all<Half>(text, elements, count);
    case Scalar::bf16:
      return append_all<BFloat16>(text, elements, count);
    case Scalar::f32:
      return append_all<float>(text, elements, count);
    case Scalar::f64:
      return append_all<double>(text, elements, count);
  }
}

}  // namespace cltally::cli
