// The record in which the device describes a bad index. kernels/blocks/fault.cl has the same layout.
#pragma once

#include <cstdint>

namespace cltally::detail {

/// The last three have no position. Users' kernels meet `bin` and `double_in_float_bins`.
enum class FaultKind : std::uint32_t { none, index, id, offset, bin, double_in_float_bins, overflow };

struct Fault {
  FaultKind kind;
  std::uint32_t is_signed;
  std::uint64_t position;
  std::int64_t value;
  /// How many values are in range, and the first of them.
  std::uint64_t limit;
  std::uint64_t base;
};

/// For a total that the host finds too large.
[[noreturn]] void throw_overflow();

/// Throws the error that it describes, unless the kind is none.
void throw_if_any(const Fault& fault);

}  // namespace cltally::detail
