// The record in which the device describes an error. kernels/faults/fault.cl has the same layout.
#pragma once

#include <cstdint>

namespace cltally::detail {

/// From `bin` on they have no position. Users' kernels meet `bin` and `double_in_float_bins`, and `unknown`
/// stands for a record that could not be read.
enum class FaultKind : std::uint32_t {
  none,
  index,
  id,
  offset,
  bin,
  double_in_float_bins,
  overflow,
  unknown
};

struct Fault {
  FaultKind kind = FaultKind::none;
  std::uint32_t is_signed = 0;
  std::uint64_t position = 0;
  std::int64_t value = 0;
  /// How many values are in range, and the first of them.
  std::uint64_t limit = 0;
  std::uint64_t base = 0;
};

/// A buffer for an overflow has its record in the last whole slot, which leaves the bytes before that to a
/// small result. One read then fetches both.
constexpr std::uint64_t record_bytes = 256;
constexpr std::uint64_t overflow_slot = record_bytes / sizeof(Fault) - 1;

/// For a total that the host finds too large.
[[noreturn]] void throw_overflow();

/// Throws the error that it describes, unless the kind is none.
void throw_if_any(const Fault& fault);

}  // namespace cltally::detail
