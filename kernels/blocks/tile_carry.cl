#pragma once
// How a kernel with a tile to a group learns the sum of the earlier tiles: post_tile() and then, with the
// same sum, carry_into_tile(), which includes a barrier. Needs a type Carry, and share_of_tile(op, start):
// this work-item's part of the sum of a whole tile.
#include "platform/atomics.cl"
#include "platform/warp.cl"
#if NVIDIA
#include "blocks/board.cl"
#endif

#if NVIDIA && CARRY_IS_FLOAT
#include "blocks/look_back_in_order.cl"

INLINE Carry carry_into_tile(const Operands* op, Board board, Carry tile_sum, local LookBackSpace* space) {
  return look_back_in_order(board, 0, tile_sum, space);
}
#elif NVIDIA
#include "blocks/look_back.cl"

INLINE Carry carry_into_tile(const Operands* op, Board board, Carry tile_sum, local LookBackSpace* space) {
  return look_back(board, tile_sum, space);
}
#else
#include "blocks/fall_back.cl"
#endif
