// The numbers that affect the speed of bins. None affects a result.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "backend/device_facts.hpp"
#include "tuning/kernel_tuning.hpp"

namespace cltally::detail {

struct BinsTuning {
  /// Adds to local or private bins.
  KernelTuning bincount;
  /// These take a bin, or a term, for each work-item.
  KernelTuning finish_bins;
  KernelTuning cached;
  KernelTuning partition;
  KernelTuning col2im;
  /// Sorts positions by bin, and then reduces their rows.
  KernelTuning grouping;
  KernelTuning grouped_rows;

  /// Up to so many terms, stages share a launch where the device allows.
  std::uint64_t max_one_launch_terms = 1U << 22U;
  /// Up to so many terms, bins that do not fit in local memory only have a small cache there.
  std::uint64_t max_cached_terms = 1U << 19U;
  /// The same if the global bins are in doubles, and the input would otherwise be partitioned.
  std::uint64_t max_double_terms = 5U << 19U;
  /// With this many bins for each term, only the bins that have terms are visited.
  std::uint64_t min_sparsity = 4;
  /// With this many terms for each bin, a CPU's sums repay bins in fixed point.
  std::uint64_t min_density = 64;
  /// With fewer, a CPU's slots for all the bins may take this much before the input is partitioned.
  std::uint64_t max_slot_bytes = 8U << 20U;
  /// Beyond this many slices of the bins, the input is partitioned or local bins become a cache.
  std::uint64_t max_slices = 3;
  /// For fewer bands than this, a long input gets larger local bins where the device has them.
  std::uint64_t min_bands = 2;
  /// The most bands of exponents in a bin, and what a CPU's private bins may take for the sake of more.
  std::uint64_t max_bands = 8;
  std::uint64_t band_bytes = 256U << 10U;

  /// The fewest terms worth partitioning.
  std::uint64_t min_partition = 1U << 20U;
  /// With more buckets than this, larger local bins are used where the device has them.
  std::uint64_t max_small_buckets = 200;
  /// After a partition, a bucket is shared between groups only if each gets this many terms.
  std::uint64_t min_task = 128U << 10U;

  /// Rows are grouped by bin if each has this many bytes, and they have this many terms in all.
  std::uint64_t min_row_bytes = 32;
  std::uint64_t min_grouped = 1U << 19U;
  /// The most rows, and bins, that one group sorts by itself.
  std::uint64_t max_lone_grouping = 2048;
  /// The most rows whose sort takes one launch on NVIDIA's GPUs.
  std::uint64_t max_staged_grouping = 1U << 18U;
  /// A work-item's rows in a piece of a long bin: powers of two. Doubles take twice as many, which keeps
  /// scratch memory within its bound as long as the least is 32.
  std::uint64_t min_piece = 32;
  std::uint64_t max_piece = 256;
  /// The entries of an average row of a CSR matrix for each block of its ids, or 0 for no blocks.
  std::uint64_t block_share = 1024;
  /// The entries of an average bin for each work-item that a plan gives it.
  std::uint64_t team_share = 8;

  /// A scatter-add may always take this much scratch memory.
  std::uint64_t min_scratch_bytes = 64U << 20U;
  /// Terms between two carries of the global bins. More than 2^29 could overflow a limb.
  std::uint64_t segment = 1U << 29U;
};

BinsTuning bins_tuning(Path path);
/// For tests: small inputs then reach every strategy. The kernels' shapes are left as they are.
void shrink_bins(BinsTuning& tuning);

/// The names that CLTALLY_TUNING knows.
const std::map<std::string_view, KernelTuning BinsTuning::*>& bins_kernels();
const std::map<std::string_view, std::uint64_t BinsTuning::*>& bins_numbers();

/// What a group has to work with if it keeps bins in more local memory than the device admits to having.
struct LargeBins {
  KernelTuning kernel;
  std::uint64_t rows_in_buckets;
  std::uint64_t local_bytes;
};

/// NVIDIA's driver reports 48 KiB, but on Hopper it lets a kernel declare most of a compute unit's 228. That
/// is no promise, so ask holds_large_local() too. `local_bytes` is what other kernels are tuned to use.
std::optional<LargeBins> large_bins(const DeviceFacts& facts, Path path, std::uint64_t local_bytes);

}  // namespace cltally::detail
