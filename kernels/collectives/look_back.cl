#pragma once
// How a kernel with a tile to a group learns what the earlier tiles add up to, within one launch:
// open_tile_state(), a barrier, post_tile() and then, with the same value, carry_into_tile(), which includes
// a barrier. It needs a type Carry. That is an integer or a vector of them, unless JOIN_CARRIES and NO_CARRY
// are defined.
#include "collectives/post.cl"
#include "platform/warp.cl"

#if NVIDIA && defined(JOIN_CARRIES)
#define STAMP_READERS GROUP
#else
#define STAMP_READERS WARP
#endif
#include "collectives/stamp.cl"

#if NVIDIA
// Waiting counts on groups starting in order and running to their end. These GPUs do so, though PTX does not
// promise it.
#ifdef JOIN_CARRIES
// The same word of so many entries lies side by side, so that a warp reads it at once.
#define ABREAST 32
#else
#define ABREAST 1
#endif
DEFINE_POST(Carry, ABREAST, post_carry, await_carry)

INLINE global ulong* entry_of(TileState state, uint index) {
  return state.words + (ulong)(index / ABREAST * ABREAST) * (sizeof(Carry) / 4) + index % ABREAST;
}

INLINE void post_tile(TileState state, Carry own) {
  if (local_id() != 0) return;
  post_carry(entry_of(state, group_id()), state.stamp, own);
  count_group(state);
}

#ifdef JOIN_CARRIES
#include "collectives/look_back_in_order.cl"
#else
#include "collectives/look_back_to_prefix.cl"
#endif
#else
#include "collectives/look_back_with_fallback.cl"
#endif
