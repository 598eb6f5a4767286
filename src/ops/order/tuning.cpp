#include "ops/order/tuning.hpp"

#include <algorithm>
#include <bit>

namespace cltally::detail {
namespace {

/// Measured on an H100.
OrderTuning on_gpu(std::vector<std::uint64_t> teams) {
  const std::uint64_t largest = teams.back();
  return {.teams = std::move(teams),
          .small = {.group = 128, .rows = 4, .groups_per_unit = 64},
          .search = {.group = largest, .rows = 4, .groups_per_unit = 4, .registers = 64},
          .sort_rows = {.group = largest, .groups_per_unit = 4},
          .hash = {.group = 256, .rows = 1, .groups_per_unit = 16},
          .mirrored_hash = {.group = largest, .rows = 4, .groups_per_unit = 4}};
}

/// Measured with PoCL.
OrderTuning on_cpu() {
  return {.teams = {1},
          .keys = 8192,
          .small = {.groups_per_unit = 16},
          .search = {.groups_per_unit = 4},
          .sort_rows = {.groups_per_unit = 4},
          .max_sorted_row = 1U << 17U,
          .min_chosen_row = 257,
          .hash = {.groups_per_unit = 4},
          .table_bits = 14};
}

}  // namespace

OrderTuning order_tuning(const Tuning& tuning, const DeviceFacts& facts, Path path) {
  OrderTuning own = path == Path::cpu
                        ? on_cpu()
                        : (path == Path::nvidia ? on_gpu({1, 4, 32, 128, 512}) : on_gpu({1, 32, 256}));
  // Little local memory is a test's, in which small inputs are to reach every strategy.
  const bool is_shrunk = tuning.local_bytes < (15U << 10U);
  const std::uint64_t most = is_shrunk ? tuning.select.group : std::bit_floor(facts.max_group);
  for (std::uint64_t& team : own.teams) team = std::min(team, most);
  own.teams.erase(std::unique(own.teams.begin(), own.teams.end()), own.teams.end());
  // PoCL is slow to compile long unrolled kernels.
  const bool is_emulated = path == Path::portable && facts.device.kind == DeviceKind::cpu;
  for (KernelTuning* each : {&own.small, &own.search, &own.sort_rows, &own.hash, &own.mirrored_hash}) {
    each->group = std::min(each->group, most);
    if (is_shrunk || is_emulated) each->rows = 1;
  }
  if (is_shrunk || is_emulated) own.keys = path == Path::cpu ? 64 : 8;
  // A search's counts take less memory than its keys.
  own.digit_bits = std::min<std::uint64_t>(own.digit_bits, std::bit_width(own.capacity()) - 3);
  if (is_shrunk) {
    own.digit_bits = 6;
    own.max_sorted_row = 128;
    own.max_network = 64;
    own.min_chosen_row = 1;
    own.table_bits = 5;
  }
  return own;
}

}  // namespace cltally::detail
