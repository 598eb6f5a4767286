// How NumPy spells the number types, on the command line and in .npy headers.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "cltally/type.hpp"

namespace cltally::cli {

struct ScalarSpelling {
  Scalar scalar;
  std::string_view name;
  /// A .npy `descr` without its byte order.
  std::string_view npy_code;
};

inline constexpr std::array<ScalarSpelling, 11> scalar_spellings{{
    {Scalar::i8, "int8", "i1"},
    {Scalar::u8, "uint8", "u1"},
    {Scalar::i16, "int16", "i2"},
    {Scalar::u16, "uint16", "u2"},
    {Scalar::i32, "int32", "i4"},
    {Scalar::u32, "uint32", "u4"},
    {Scalar::i64, "int64", "i8"},
    {Scalar::u64, "uint64", "u8"},
    {Scalar::f16, "float16", "f2"},
    {Scalar::f32, "float32", "f4"},
    {Scalar::f64, "float64", "f8"},
}};

[[nodiscard]] constexpr std::string_view npy_code_of(Scalar scalar) {
  for (const auto& spelling : scalar_spellings) {
    if (spelling.scalar == scalar) return spelling.npy_code;
  }
  return {};
}

}  // namespace cltally::cli
