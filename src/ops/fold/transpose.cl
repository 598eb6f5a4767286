// Copies results to an output whose axes lie in another order. A group takes a tile, which it reads `along` the
// source's innermost axis, and writes along the *columns*: the axes that lie within that one in the output.
#include "cpu/prefetch.cl"
#include "fold/places.cl"

// src/ops/fold/transpose.cpp has the same layout.
typedef struct {
  ulong out_first;
  ulong columns;
  // Of a tile: powers of two.
  ulong height;
  ulong width;
  ulong tiles_along;
  ulong tiles_across;
  Axis along;
  // In the output's order, so the columns come first.
  Axis others[RANK];
} Transposition;

// The work-items that share a line of the tile, and which of the lines are this one's.
typedef struct {
  uint lane;
  uint lanes;
  uint line;
  uint lines;
} Seat;

INLINE Seat seat_for(uint length) {
  const uint shift = GROUP == 1 ? 0 : 31 - clz(min(length, (uint)GROUP));
  return (Seat){local_id() & ((1u << shift) - 1), 1u << shift, local_id() >> shift, GROUP >> shift};
}

KERNEL transpose(OPERAND_PARAMETERS, Transposition job) {
  const Operands op = OPERANDS;
  local Place places[MAX_WIDTH];
  // A spare element for each column keeps neighbouring work-items in different banks.
  local term_t tile[AREA + MAX_WIDTH];
  const ulong pitch = job.height + 1;
  const uint row_of_tiles = group_id() / (uint)job.tiles_across;
  const uint slab = row_of_tiles / (uint)job.tiles_along;
  const ulong first_column = (group_id() - row_of_tiles * job.tiles_across) * job.width;
  const ulong first_row = (row_of_tiles - slab * job.tiles_along) * job.height;
  const uint width = min(job.columns - first_column, job.width);
  const uint height = min(job.along.length - first_row, job.height);

  const Place corner = {first_row, job.out_first + first_row * job.along.out_step};
  for (uint column = local_id(); column < width; column += GROUP) {
    places[column] = locate(corner, job.others, RANK, slab * job.columns + first_column + column);
    for (uint row = 0; GROUP == 1 && row < height; row += PREFETCH_BYTES / sizeof(term_t)) {
      prefetch_later(op.term_data + places[column].in + row);
    }
  }
  local_barrier();
  const Seat reader = seat_for(job.height);
  for (ulong column = reader.line; column < width && reader.line < reader.lines; column += reader.lines) {
    const ulong from = places[column].in;
    for (ulong row = reader.lane; row < height; row += reader.lanes) {
      tile[column * pitch + row] = op.term_data[from + row];
    }
  }
  local_barrier();
  const Seat writer = seat_for(job.width);
  for (ulong row = writer.line; row < height && writer.line < writer.lines; row += writer.lines) {
    for (uint column = 0; GROUP == 1 && column < width; column += PREFETCH_BYTES / sizeof(result_t)) {
      prefetch_line(result_at(&op, places[column].out + (row + 4) * job.along.out_step));
    }
    const ulong shift = row * job.along.out_step;
#pragma unroll 4
    for (ulong column = writer.lane; column < width; column += writer.lanes) {
      *result_at(&op, places[column].out + shift) = tile[column * pitch + row];
    }
  }
}
