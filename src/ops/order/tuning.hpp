// The numbers that affect the speed of quantiles, rankings and groups. None affects a result.
#pragma once

#include <cstdint>
#include <vector>

#include "tuning/tuning.hpp"

namespace cltally::detail {

struct OrderTuning {
  /// The sizes of team that there are programs for, rising, and the keys that each member holds. See team.cl.
  std::vector<std::uint64_t> teams;
  std::uint64_t keys = 32;
  /// For teams that share a group, and kernels that need no particular group.
  KernelTuning small;
  /// Radix selection. Its group is the largest team.
  KernelTuning search;
  std::uint64_t digit_bits = 11;
  /// More quantiles than this are found by sorting.
  std::uint64_t max_selections = 8;
  KernelTuning sort_rows;
  /// The longest row that it takes, if local memory allows.
  std::uint64_t max_sorted_row = 4096;
  /// The longest that a CPU sorts with a network.
  std::uint64_t max_network = 8192;
  /// A shorter row is sorted whole, however few of its elements are wanted.
  std::uint64_t min_chosen_row = 1;
  KernelTuning hash;
  /// For the first hash table. It has 2^table_bits slots, if local memory allows.
  KernelTuning mirrored_hash{};
  std::uint32_t table_bits = 13;

  /// The longest row that a team holds.
  [[nodiscard]] std::uint64_t capacity() const { return teams.back() * keys; }
};

OrderTuning order_tuning(const Tuning& tuning, const DeviceFacts& facts, Path path);

}  // namespace cltally::detail
