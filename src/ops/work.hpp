// How work is cut into tiles and chunks.
#pragma once

#include <cstdint>

#include "core/fault.hpp"
#include "launch/call.hpp"

namespace cltally::detail {

/// Local memory that a kernel needs, in bytes.
struct LocalNeed {
  std::uint64_t per_group = 0;
  std::uint64_t per_work_item = 0;
  std::uint64_t per_packet = 0;
  std::uint64_t per_item = 0;
};

/// What a scan of 32-bit counts takes of it for each work-item.
inline std::uint64_t group_scan_bytes(const Call& call) { return call.path() == Path::nvidia ? 0 : 5; }

/// The tuned shape for elements of `widest` bytes, cut down until it fits in local memory.
Shape shape_for(const Call& call, const KernelTuning& kernel, std::size_t widest, LocalNeed need = {});

struct Chunks {
  /// Elements in each but the last: whole tiles.
  std::uint64_t length;
  /// At least 1, even for an empty input.
  std::uint64_t count;
};

std::uint64_t group_limit(const Call& call, const KernelTuning& kernel);
Chunks split(const Call& call, std::uint64_t n, std::uint64_t tile, std::uint64_t max_count);
Chunks split(const Call& call, std::uint64_t n, const Shape& shape, const KernelTuning& kernel);

/// How many elements ahead of its own tile a single-pass group prefetches.
std::uint32_t prefetch_distance(const Call& call, const InputNode& input);

/// Makes the first index outside the range the call's fault.
void check_indices(Call& call, const Node& index, IndexRange range, FaultKind kind);

/// Range-checks the ids of the call's gathers. Call it once the arguments are declared.
void check_ids(Call& call);

}  // namespace cltally::detail
