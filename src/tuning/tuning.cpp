#include "tuning/tuning.hpp"

#include <algorithm>
#include <bit>

#include "cltally/error.hpp"
#include "core/settings.hpp"
#include "tuning/names.hpp"
#include "tuning/stored.hpp"

namespace cltally::detail {
namespace {

/// Measured on an H100.
constexpr Tuning nvidia_tuning = {
    .reduce = {.group = 256, .rows = 4, .groups_per_unit = 4, .registers = 64},
    .exact_sum = {.group = 256, .rows = 8, .groups_per_unit = 3, .registers = 80},
    .scan = {.group = 256, .rows = 8, .groups_per_unit = 8},
    .exact_scan = {.group = 256, .rows = 8, .groups_per_unit = 4, .registers = 48},
    .select = {.group = 256, .rows = 8, .registers = 80},
    .scan_tiles = {.group = 256, .rows = 8, .registers = 48},
    .segments = {.group = 256, .rows = 4, .registers = 40},
    .exact_segments = {.group = 256, .rows = 8, .registers = 64},
    .keys = {.group = 256, .rows = 8, .registers = 64},
    .exact_keys = {.group = 256, .rows = 8, .registers = 64},
    .warps = {.group = 256, .rows = 8, .groups_per_unit = 16},
    .across = {.group = 256, .rows = 8, .groups_per_unit = 6, .registers = 40},
    .strips = {.group = 128, .rows = 8, .groups_per_unit = 8, .registers = 64},
    .limb_sum = {.group = 256, .rows = 8, .groups_per_unit = 4, .min_tiles = 4},
    .limb_scan = {.group = 128, .rows = 8, .groups_per_unit = 8},
    .variance = {.group = 256, .rows = 8, .groups_per_unit = 2, .registers = 128},
    .moments_in_order = {.group = 128, .rows = 8, .groups_per_unit = 8, .registers = 128},
    .prefetch_bytes = 8U << 20U,
};

/// Measured on an H100 too, with sizes that any GPU should accept.
constexpr Tuning portable_tuning = {
    .reduce = {.group = 256, .rows = 4, .groups_per_unit = 4, .registers = 64},
    .exact_sum = {.group = 256, .rows = 8, .groups_per_unit = 3, .registers = 80},
    .scan = {.group = 256, .rows = 4, .groups_per_unit = 8},
    .exact_scan = {.group = 128, .rows = 8, .groups_per_unit = 8},
    .select = {.group = 256, .rows = 4, .groups_per_unit = 8},
    .scan_tiles = {.group = 256, .rows = 8, .registers = 64},
    .select_tiles = {.group = 256, .rows = 8},
    .segments = {.group = 128, .rows = 8, .groups_per_unit = 8},
    .exact_segments = {.group = 128, .rows = 8, .groups_per_unit = 8},
    .keys = {.group = 128, .rows = 4, .groups_per_unit = 8},
    .exact_keys = {.group = 128, .rows = 4, .groups_per_unit = 8},
    .across = {.group = 256, .rows = 8, .groups_per_unit = 6, .registers = 40},
    .strips = {.group = 128, .rows = 8, .groups_per_unit = 8, .registers = 64},
    .limb_sum = {.group = 256, .rows = 8, .groups_per_unit = 4, .min_tiles = 4},
    .limb_scan = {.group = 128, .rows = 8, .groups_per_unit = 8},
    .variance = {.group = 256, .rows = 4, .groups_per_unit = 8},
    .moments_in_order = {.group = 128, .rows = 4, .groups_per_unit = 8},
    .look_back_window = 256,
};

/// Measured with PoCL.
constexpr Tuning cpu_tuning = {
    .reduce = {.groups_per_unit = 64},
    .exact_sum = {.groups_per_unit = 16},
    .scan = {.groups_per_unit = 4},
    .exact_scan = {.groups_per_unit = 4},
    .select = {.groups_per_unit = 4},
    .segments = {.groups_per_unit = 4},
    .exact_segments = {.groups_per_unit = 4},
    .keys = {.groups_per_unit = 4},
    .exact_keys = {.groups_per_unit = 4},
    .strips = {.groups_per_unit = 8},
    .limb_sum = {.groups_per_unit = 16},
    .limb_scan = {.groups_per_unit = 64},
    .variance = {.groups_per_unit = 16},
    .moments_in_order = {.groups_per_unit = 4},
    .packet_bytes = 128,
    .patience = 512,
    .min_transposed = 1U << 15U,
    .min_chunk = 16U << 10U,
    .min_mark_bytes = 64U << 10U,
};

/// For tests: small inputs then cross every tile, round and change of strategy.
void shrink(Tuning& tuning, Path path) {
  const std::uint64_t group = path == Path::nvidia ? 64 : (path == Path::portable ? 32 : 1);
  for (KernelTuning* each : kernels_of(tuning)) {
    *each = {.group = group, .rows = path == Path::cpu ? 1U : 2U, .groups_per_unit = 3};
  }
  tuning.packet_bytes = path == Path::cpu ? 32 : 8;
  tuning.fast_doubles = false;
  tuning.min_chunk = 1;
  tuning.max_short_sum = 64;
  tuning.min_transposed = 512;
  tuning.long_segment = 8;
  tuning.min_late_survey = 256;
  tuning.block = 16;
  tuning.span_bytes = 512;
  tuning.min_uncached_bytes = 4U << 10U;
  tuning.local_bytes = 8U << 10U;
  tuning.min_mark_bytes = 64;
  shrink_bins(tuning.bins);
  tuning.look_back_window = 4;
  tuning.stream_bytes = 4U << 10U;
}

void override_number(Tuning& tuning, const Setting& setting) {
  std::uint64_t* number = find_number(tuning, setting.name);
  const std::uint64_t value = setting.number.value_or(0);
  if (number == nullptr || value == 0 || value > UINT32_MAX) {
    throw UsageError("CLTALLY_TUNING: \"" + std::string(setting.text) +
                     "\" is not a known name with a positive number");
  }
  *number = value;
}

}  // namespace

Tuning tuning_for(const DeviceFacts& facts, Path path, std::string_view overrides) {
  Tuning tuning = path == Path::nvidia ? nvidia_tuning : (path == Path::cpu ? cpu_tuning : portable_tuning);
  tuning.bins = bins_tuning(path);
  tuning.local_bytes = 48U << 10U;
  // NVIDIA's data-centre chips from Pascal on have a minor number of 0; the 12s are for consumers.
  const unsigned nvidia = facts.compute_capability;
  const bool is_data_centre = nvidia >= 60 && nvidia % 10 == 0 && nvidia < 110;
  const bool is_cpu = facts.device.kind == DeviceKind::cpu;
  tuning.fast_doubles = facts.fp64 && !facts.flushes_subnormals && (is_cpu || is_data_centre);
  // From the A100 on those have 40 MB of L2 or more, however little cache the driver reports.
  if (!is_data_centre || nvidia < 80)
    tuning.prefetch_bytes = std::min(tuning.prefetch_bytes, facts.cache_bytes / 2);
  if (path == Path::portable && is_cpu) {
    // A CPU gains nothing from more loads in flight, and PoCL is slow to compile long unrolled kernels.
    for (KernelTuning* each : kernels_of(tuning)) each->rows = 1;
  }
  // NVIDIA's GPUs run a group that has started to its end, so waiting for one pays.
  if (nvidia != 0) tuning.patience = 256;
  const std::vector<Setting> settings = split_settings(overrides);
  if (std::ranges::count(settings, "defaults", &Setting::text) == 0) {
    const std::string stored = load_tuning(facts, path);
    for (const Setting& setting : split_settings(stored)) override_number(tuning, setting);
  }
  for (const Setting& setting : settings) {
    if (setting.text == "tiny") {
      shrink(tuning, path);
    } else if (setting.name == "fast_doubles" && setting.number) {
      tuning.fast_doubles = setting.number != 0 && facts.fp64 && !facts.flushes_subnormals;
    } else if (setting.text != "defaults") {
      override_number(tuning, setting);
    }
  }

  // The rest is for kernels' small variables and the driver's own use.
  constexpr std::uint64_t reserve = 1024;
  tuning.local_bytes = std::min(std::max(tuning.local_bytes, 4 * reserve), facts.local_bytes) - reserve;
  tuning.packet_bytes = std::bit_floor(tuning.packet_bytes);
  tuning.block = std::bit_floor(std::clamp<std::uint64_t>(tuning.block, 16, 4096));
  constexpr std::uint64_t registers_per_unit = 65536;
  const std::uint64_t fewest = path == Path::nvidia ? 32 : 1;
  const std::uint64_t most = path == Path::cpu ? 1 : std::min<std::uint64_t>(facts.max_group, 1024);
  for (KernelTuning* each : kernels_of(tuning)) {
    KernelTuning& kernel = *each;
    kernel.group = std::bit_floor(std::clamp(kernel.group, fewest, most));
    kernel.registers = std::min(kernel.registers, registers_per_unit / kernel.group);
    kernel.rows = std::bit_floor(kernel.rows);
  }
  return tuning;
}

}  // namespace cltally::detail
