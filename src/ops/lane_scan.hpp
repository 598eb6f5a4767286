// The scan of one lane, and the two ways to launch it.
#pragma once

#include <algorithm>

#include "ops/work.hpp"

namespace cltally::detail {

struct LaneScan {
  Node terms;
  Output result;
  /// The bits of a value of the result's type.
  std::uint64_t initial;
  bool exclusive;
  /// See run_scan. May be null.
  Buffer carry;

  [[nodiscard]] std::size_t widest() const { return std::max(terms->widest(), result.type().size()); }

  [[nodiscard]] Program program(Shape shape) const {
    return Program(shape).input("term", terms).output("result", result);
  }
};

/// Of TileScanSpace in kernels/blocks/group_scan.cl, with its padding.
LocalNeed tile_scan_need(const Call& call, std::uint64_t prefix_size);

/// In the device's own arithmetic.
void scan_natively(Call& call, const LaneScan& scan);
void scan_exactly(Call& call, const LaneScan& scan);

}  // namespace cltally::detail
