// Bins in more local memory than the device admits to having.
#pragma once

#include <optional>

#include "tuning/tuning.hpp"

namespace cltally::detail {

/// What a group that keeps bins in local memory has to work with.
struct BinsTuning {
  KernelTuning kernel;
  std::uint64_t rows_in_buckets;
  std::uint64_t local_bytes;
};

/// NVIDIA's driver reports 48 KiB, but on Hopper it lets a kernel declare most of a compute unit's 228. That
/// is no promise, so ask holds_large_local() too.
std::optional<BinsTuning> large_bins(const DeviceFacts& facts, Path path, const Tuning& tuning);

}  // namespace cltally::detail
