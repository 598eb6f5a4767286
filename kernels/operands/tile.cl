#pragma once
// A group works on a tile at a time. A tile has ROWS rows, and in each row every work-item has one
// packet of PACKET neighbours, so that memory is read in wide, coalesced pieces.
#define ITEMS (ROWS * PACKET)
#define TILE (GROUP * ITEMS)
#define WHOLE_PACKET (~0u >> (32 - PACKET))

// Where this work-item's item k lies in the tile.
INLINE uint item_offset(uint k) { return local_id() * PACKET + k / PACKET * (GROUP * PACKET) + k % PACKET; }

INLINE bool has_bit(uint bits, uint k) { return (bits >> k & 1) != 0; }

// Chunk c is the positions from c * chunk to this.
INLINE ulong chunk_end(ulong c, ulong chunk, ulong n) { return min((c + 1) * chunk, n); }

// A group's tiles, about `chunk` elements of them. Memory is fastest when the groups take tiles in turn, but
// a scan needs each to have a chunk.
typedef struct {
  ulong first;
  ulong end;
  ulong step;
} Tiles;

INLINE Tiles tiles_of_group(bool as_chunk, ulong chunk, ulong n) {
  if (as_chunk) return (Tiles){group_id() * chunk, chunk_end(group_id(), chunk, n), TILE};
  return (Tiles){(ulong)group_id() * TILE, n, (ulong)group_count() * TILE};
}
