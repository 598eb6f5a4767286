// Shapes and strides, for inputs and outputs.
#pragma once

#include <cstdint>
#include <vector>

#include "cltally/input.hpp"

namespace cltally {

/// Element (i, j, ...) lies at `first + i * strides[0] + j * strides[1] + ...`.
struct Layout {
  std::vector<std::uint64_t> shape;
  /// They count elements, and may be negative or 0. Without any, the elements lie in C order.
  std::vector<std::int64_t> strides{};
  std::uint64_t first = 0;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// The elements of `input` that the layout picks, in C order and without a copy: a transposed, cropped,
/// reversed or broadcast array. Throws UsageError if one lies outside the input.
[[nodiscard]] AnyInput view(const AnyInput& input, Layout layout);

template <TypedInput In, class T = typename In::value_type>
[[nodiscard]] Input<T> view(const In& input, Layout layout) {
  return Input<T>(view(AnyInput(input), std::move(layout)));
}

}  // namespace cltally
