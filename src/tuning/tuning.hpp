// Every number that affects speed. None affects an exact result.
#pragma once

#include <cstdint>
#include <string_view>

#include "backend/device_facts.hpp"
#include "ops/bins/tuning.hpp"
#include "tuning/kernel_tuning.hpp"

namespace cltally::detail {

struct Tuning {
  /// Reductions along axes: with a light accumulator, and with an exact sum's.
  KernelTuning reduce;
  KernelTuning exact_sum;
  /// Scans in two passes with a light accumulator, and any with a heavy one.
  KernelTuning scan;
  KernelTuning exact_scan;
  KernelTuning select;
  /// The single-pass scan with a light accumulator, and the portable path's single-pass select.
  KernelTuning scan_tiles{};
  KernelTuning select_tiles{};
  /// Reductions by offsets, and all that is done by keys.
  KernelTuning segments{};
  KernelTuning exact_segments{};
  KernelTuning keys{};
  KernelTuning exact_keys{};
  /// Reductions by offsets on the nvidia path, where the segments have `long_segment` elements on average.
  KernelTuning warps{};
  /// A GPU's reductions across an outer axis, where a work-item loads single elements.
  KernelTuning across{};
  /// Scans across an outer axis, and a CPU's reductions across one.
  KernelTuning strips{};
  /// What redoes the results in doubt.
  KernelTuning limb_sum{};
  KernelTuning limb_scan{};
  /// A variance along axes, or a mean there of terms that may be absent; and any moments by offsets or keys.
  KernelTuning variance{};
  KernelTuning moments_in_order{};

  std::uint64_t packet_bytes = 16;
  /// Whether doubles add about as fast as floats, and subnormal floats convert to them.
  bool fast_doubles = false;
  /// How far ahead single-pass kernels prefetch. It should be well within the L2 cache.
  std::uint64_t prefetch_bytes = 0;
  /// On the portable path, 1 for the single-pass kernels and 2 for those in which no group looks at another.
  std::uint64_t scan_passes = 1;
  std::uint64_t select_passes = 1;
  /// The earlier tiles that such a group looks at together, and how often before it does a late one's work.
  std::uint64_t look_back_window = 128;
  std::uint64_t patience = 8;
  /// For tests: every tile whose number this divides tells the others nothing, as if it never ran.
  std::uint64_t silent_tiles = 0;
  std::uint64_t long_segment = 64;
  /// With this many segments, the tiles check the offsets. See src/ops/fold/survey_offsets.cl.
  std::uint64_t min_late_survey = 1U << 23U;
  /// The most terms for which an exact sum has a kernel that needs no second launch.
  std::uint64_t max_short_sum = 1U << 23U;
  /// The fewest results that are written in the input's order and then transposed, if the output's differs.
  std::uint64_t min_transposed = 1U << 17U;
  /// The fewest elements worth a group of their own.
  std::uint64_t min_chunk = 1;
  /// Elements that a CPU kernel takes at a time.
  std::uint64_t block = 512;
  /// The input that a CPU's work-item draws at a time. Two such spans should fit in a core's own cache.
  std::uint64_t span_bytes = 128U << 10U;
  /// A CPU writes a result past its caches if the input is at least this large.
  std::uint64_t min_uncached_bytes = 32U << 20U;
  std::uint64_t local_bytes = 0;
  /// A select's bits, and a fold's totals on their way, may always take this much, however short the input.
  std::uint64_t min_mark_bytes = 16U << 10U;

  BinsTuning bins{};

  /// Host data passes through the device in chunks of this size, which stay in the host's cache.
  std::uint64_t stream_bytes = 8U << 20U;
  /// The most threads that copy it to and from pinned memory.
  std::uint64_t stream_threads = 12;
};

/// The path's table and then what `cltally tune` stored, fitted to the device. `overrides` is a list such as
/// "scan.rows=4,block=256", in which "tiny" shrinks everything and "defaults" leaves out what was stored.
Tuning tuning_for(const DeviceFacts& facts, Path path, std::string_view overrides);

}  // namespace cltally::detail
