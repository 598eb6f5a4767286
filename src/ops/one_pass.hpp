// Launches kernels that have a tile to a group and carry sums between tiles. See
// kernels/collectives/look_back.cl.
#pragma once

#include <algorithm>

#include "core/support.hpp"
#include "ops/work.hpp"

namespace cltally::detail {

/// At least 1, even for an empty input.
inline std::uint64_t tile_count(std::uint64_t n, const Shape& shape) {
  return std::max<std::uint64_t>(divide_up(n, shape.tile()), 1);
}

/// Whether `result` is the array that the input reads. A Call allows no other overlap.
bool is_in_place(const InputNode& input, const AnyArray& result);

bool selects_in_one_pass(const Call& call);

/// See kernels/collectives/stamp.cl. It gives the program the constants that a look-back needs.
Buffer tile_state(Call& call, Program& program, std::uint64_t tiles, std::size_t carry_size);

/// The kernel takes the length, the tile state, the distance to prefetch and then `extra`.
template <class... Arguments>
void launch_in_one_pass(Call& call, Program& program, const char* kernel, const InputNode& terms,
                        std::size_t carry_size, const Arguments&... extra) {
  const std::uint64_t tiles = tile_count(terms.size, program.shape());
  const Buffer state = tile_state(call, program, tiles, carry_size);
  call.launch(program, kernel, tiles, terms.size, state, prefetch_distance(call, terms), extra...);
}

}  // namespace cltally::detail
