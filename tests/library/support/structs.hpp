// Structs and operators for the tests. Neither operator is commutative.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "cltally/operator.hpp"

namespace cltally::test {

/// 2 x 2, with wrapping arithmetic.
struct Matrix {
  std::uint32_t cells[4];
  friend bool operator==(const Matrix&, const Matrix&) = default;
};

/// v -> scale * v + shift, and how many such maps it was made from. Its 12 bytes fill no vector.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;
  std::int32_t steps;
  friend bool operator==(const Affine&, const Affine&) = default;
};

inline Matrix then(const Matrix& left, const Matrix& right) {
  const auto* a = left.cells;
  const auto* b = right.cells;
  return {{a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2],
           a[2] * b[1] + a[3] * b[3]}};
}

inline Affine then(const Affine& a, const Affine& b) {
  return {a.scale * b.scale, a.shift * b.scale + b.shift, a.steps + b.steps};
}

inline Operator matrix_product() {
  return {"(Matrix){{cell(a, b, 0, 0), cell(a, b, 0, 1), cell(a, b, 1, 0), cell(a, b, 1, 1)}}",
          "(Matrix){{1, 0, 0, 1}}",
          "uint cell(Matrix p, Matrix q, int r, int c) {\n"
          "  return p.cells[2 * r] * q.cells[c] + p.cells[2 * r + 1] * q.cells[2 + c];\n"
          "}"};
}

inline Operator composition() {
  return {"(Affine){a.scale * b.scale, a.shift * b.scale + b.shift, a.steps + b.steps}", "(Affine){1, 0, 0}"};
}

/// Their determinants are odd, so that no product forgets any of its factors.
inline std::vector<Matrix> sample_matrices(std::uint64_t size) {
  std::mt19937 engine(1);
  const auto random = [&] { return static_cast<std::uint32_t>(engine()); };
  std::vector<Matrix> matrices(size);
  for (Matrix& each : matrices) each = {{random() | 1U, random() & ~1U, random(), random() | 1U}};
  return matrices;
}

inline std::vector<Affine> sample_maps(std::uint64_t size) {
  std::vector<Affine> maps;
  maps.reserve(size);
  for (const Matrix& each : sample_matrices(size)) maps.push_back({each.cells[0], each.cells[2], 1});
  return maps;
}

}  // namespace cltally::test

template <>
struct cltally::Describe<cltally::test::Matrix> {
  static Type type() {
    return Type::structure("Matrix", "typedef struct { uint cells[4]; } Matrix;", sizeof(test::Matrix),
                           {{"cells", &test::Matrix::cells}});
  }
};

template <>
struct cltally::Describe<cltally::test::Affine> {
  static Type type() {
    using test::Affine;
    return Type::structure("Affine", "typedef struct { uint scale, shift; int steps; } Affine;",
                           sizeof(Affine),
                           {{"scale", &Affine::scale}, {"shift", &Affine::shift}, {"steps", &Affine::steps}});
  }
};
