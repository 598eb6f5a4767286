// Launches kernels that have a tile to a group and carry sums between tiles. See
// kernels/blocks/tile_carry.cl.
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

/// On the portable path a group may add up another's tile again, which rules out work in place.
bool scans_in_one_pass(const Call& call, const InputNode& terms, const AnyArray& result);
bool selects_in_one_pass(const Call& call);

/// Gives the program the constants that it needs to use the board.
Buffer carry_board(Call& call, Program& program, std::uint64_t tiles, std::size_t carry_size);

/// The kernel takes the length, the board, its stamp, the distance to prefetch and then `extra`.
template <class... Arguments>
void launch_in_one_pass(Call& call, Program& program, const char* kernel, const InputNode& terms,
                        std::size_t carry_size, const Arguments&... extra) {
  const std::uint64_t tiles = tile_count(terms.size, program.shape());
  const Buffer board = carry_board(call, program, tiles, carry_size);
  call.launch(program, kernel, tiles, terms.size, board, board->uses(), prefetch_distance(call, terms),
              extra...);
}

}  // namespace cltally::detail
