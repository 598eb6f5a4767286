// The user's struct and operator: products of 2x2 matrices, modulo 2^32. They are exact, and do not commute.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define BENCH_ON_BOTH_SIDES __host__ __device__
#else
#define BENCH_ON_BOTH_SIDES
#endif

namespace bench {

/// The rows are (x, y) and (z, w).
struct alignas(16) Matrix {
  std::uint32_t x, y, z, w;
};

struct Multiply {
  BENCH_ON_BOTH_SIDES Matrix operator()(const Matrix& a, const Matrix& b) const {
    return {a.x * b.x + a.y * b.z, a.x * b.y + a.y * b.w, a.z * b.x + a.w * b.z, a.z * b.y + a.w * b.w};
  }
};

/// The members of that product, in OpenCL C.
constexpr const char* product_members =
    "a.x * b.x + a.y * b.z, a.x * b.y + a.y * b.w, a.z * b.x + a.w * b.z, a.z * b.y + a.w * b.w";

/// A task counts a matrix as this many 32-bit elements.
constexpr std::uint64_t matrix_words = 4;

}  // namespace bench
