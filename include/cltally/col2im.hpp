// Adds sliding windows back into the images that they were cut from, exactly.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

/// Offset k of window w lies at `w * stride + k * dilation - padding` on the axis. There are as many windows
/// as fit within the padded axis, and what falls on the padding is left out.
struct WindowAxis {
  std::uint64_t image;
  std::uint64_t window;
  std::uint64_t stride = 1;
  /// At each end.
  std::uint64_t padding = 0;
  std::uint64_t dilation = 1;
};

/// The order of the values' dimensions. The last varies fastest.
enum class WindowLayout : std::uint8_t {
  /// Image, window, offset: each window's values lie together.
  by_window,
  /// Image, offset, window: as PyTorch's fold takes them, with a channel counting as an image.
  by_offset,
};

struct Col2imOptions {
  WindowLayout layout = WindowLayout::by_window;
  /// Adds to what `out` holds, with one rounding.
  bool add = false;
  /// The result's type; total_type() by default, or that of `out`.
  std::optional<Type> type{};
  WaitList after{};
};

/// There are one to three axes, the last varying fastest. `values` holds scalars for any whole number of
/// images. The result has the same bits as a bincount of them over their positions in the images.
AnyArray col2im(const Queue& queue, const AnyInput& values, const std::vector<WindowAxis>& axes,
                const Col2imOptions& options = {});

/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray col2im_into(const Queue& queue, const AnyInput& values, const std::vector<WindowAxis>& axes,
                     const AnyArray& out, const Col2imOptions& options = {});

}  // namespace cltally
