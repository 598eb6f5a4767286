#include "ops/bins/tuning.hpp"

#include <algorithm>

namespace cltally::detail {
namespace {

/// Measured on an H100.
constexpr BinsTuning nvidia_tuning = {
    .bincount = {.group = 512, .rows = 2, .groups_per_unit = 2, .registers = 64},
    .finish_bins = {.group = 256, .groups_per_unit = 16},
    .cached = {.group = 512, .groups_per_unit = 3, .registers = 40},
    .partition = {.group = 512, .rows = 4, .registers = 64},
    .col2im = {.group = 256, .groups_per_unit = 64},
    .grouping = {.group = 512, .rows = 4},
    .grouped_rows = {.group = 128, .rows = 4, .groups_per_unit = 16, .registers = 64},
};

/// Measured on an H100 too, with sizes that any GPU should accept.
constexpr BinsTuning portable_tuning = {
    .bincount = {.group = 256, .rows = 2, .groups_per_unit = 4},
    .finish_bins = {.group = 256, .groups_per_unit = 16},
    .cached = {.group = 256, .groups_per_unit = 8},
    .partition = {.group = 256, .rows = 8},
    .col2im = {.group = 256, .groups_per_unit = 64},
    .grouping = {.group = 256, .rows = 4},
    .grouped_rows = {.group = 128, .rows = 4, .groups_per_unit = 16},
};

/// Measured with PoCL.
constexpr BinsTuning cpu_tuning = {
    .bincount = {.groups_per_unit = 1},
    .finish_bins = {.groups_per_unit = 4},
    .cached = {.groups_per_unit = 4},
    .partition = {},
    .col2im = {.groups_per_unit = 4},
    .grouping = {.rows = 4},
    .grouped_rows = {.rows = 2, .groups_per_unit = 16},
    .max_one_launch_terms = 1U << 18U,
    .min_sparsity = 2,
    .min_grouped = 1U << 16U,
    .max_lone_grouping = UINT32_MAX,
    .min_piece = 256,
    .block_share = 0,
};

}  // namespace

BinsTuning bins_tuning(Path path) {
  return path == Path::nvidia ? nvidia_tuning : (path == Path::cpu ? cpu_tuning : portable_tuning);
}

void shrink_bins(BinsTuning& tuning) {
  tuning.max_one_launch_terms = std::min<std::uint64_t>(tuning.max_one_launch_terms, 1U << 13U);
  tuning.max_cached_terms = 1U << 9U;
  tuning.max_double_terms = 1U << 11U;
  tuning.min_density = 8;
  tuning.max_slot_bytes = 16U << 10U;
  tuning.max_slices = 2;
  tuning.max_bands = 2;
  tuning.band_bytes = 256;
  tuning.min_partition = 1U << 10U;
  tuning.max_small_buckets = 16;
  tuning.min_task = 1U << 10U;
  tuning.min_grouped = 1U << 10U;
  if (tuning.max_lone_grouping != UINT32_MAX) tuning.max_lone_grouping = 100;
  tuning.max_staged_grouping = 500;
  if (tuning.block_share != 0) tuning.block_share = 16;
  tuning.min_piece = 8;
  tuning.max_piece = 16;
  tuning.min_scratch_bytes = 4U << 10U;
  tuning.segment = 1U << 14U;
}

const std::map<std::string_view, KernelTuning BinsTuning::*>& bins_kernels() {
  static const std::map<std::string_view, KernelTuning BinsTuning::*> kernels = {
      {"bincount", &BinsTuning::bincount},
      {"finish_bins", &BinsTuning::finish_bins},
      {"partition", &BinsTuning::partition},
      {"cached", &BinsTuning::cached},
      {"col2im", &BinsTuning::col2im},
      {"grouping", &BinsTuning::grouping},
      {"grouped_rows", &BinsTuning::grouped_rows}};
  return kernels;
}

const std::map<std::string_view, std::uint64_t BinsTuning::*>& bins_numbers() {
  static const std::map<std::string_view, std::uint64_t BinsTuning::*> numbers = {
      {"max_cached_terms", &BinsTuning::max_cached_terms},
      {"max_one_launch_terms", &BinsTuning::max_one_launch_terms},
      {"max_double_terms", &BinsTuning::max_double_terms},
      {"min_bands", &BinsTuning::min_bands},
      {"min_sparsity", &BinsTuning::min_sparsity},
      {"min_density", &BinsTuning::min_density},
      {"max_slot_bytes", &BinsTuning::max_slot_bytes},
      {"max_slices", &BinsTuning::max_slices},
      {"max_bands", &BinsTuning::max_bands},
      {"band_bytes", &BinsTuning::band_bytes},
      {"min_partition", &BinsTuning::min_partition},
      {"max_small_buckets", &BinsTuning::max_small_buckets},
      {"min_task", &BinsTuning::min_task},
      {"min_row_bytes", &BinsTuning::min_row_bytes},
      {"min_grouped", &BinsTuning::min_grouped},
      {"max_lone_grouping", &BinsTuning::max_lone_grouping},
      {"min_piece", &BinsTuning::min_piece},
      {"max_piece", &BinsTuning::max_piece},
      {"max_staged_grouping", &BinsTuning::max_staged_grouping},
      {"block_share", &BinsTuning::block_share},
      {"team_share", &BinsTuning::team_share},
      {"min_scratch_bytes", &BinsTuning::min_scratch_bytes}};
  return numbers;
}

std::optional<LargeBins> large_bins(const DeviceFacts& facts, Path path, std::uint64_t local_bytes) {
  const bool is_shrunk = local_bytes < (40U << 10U) || facts.max_group < 1024;
  if (path != Path::nvidia || facts.compute_capability != 90 || is_shrunk) return std::nullopt;
  // kernels/platform/large_local.cl tries this much and the reserve.
  return LargeBins{.kernel = {.group = 1024, .rows = 2, .groups_per_unit = 1, .registers = 64},
                   .rows_in_buckets = 1,
                   .local_bytes = 194U << 10U};
}

}  // namespace cltally::detail
