// The part of scan that accumulators share.
#pragma once

#include "cltally/scan.hpp"

namespace cltally::detail {

/// scan and scan_into, where `out` may be null. An exact scan into floats starts from the `carry`, if there
/// is one: the words of full-width Planes (stream/planes.hpp) with a cell for each lane.
AnyArray run_scan(const Queue& queue, const AnyInput& values, const AnyArray* out, ScanOptions options,
                  const AnyArray* carry = nullptr);

/// Throws UsageError unless an output of this size suits the values.
void require_scan_size(std::uint64_t out, std::uint64_t values);

}  // namespace cltally::detail
