// Select in one pass over memory. A work-item marks a span and posts how many it keeps, adds up the counts
// of the spans before it, and writes its own while they are still in its cache.
#include "select/mark.cl"
#include "collectives/stamp.cl"
#include "cpu/prefetch.cl"
#include "cpu/spans.cl"
#include "platform/atomics.cl"
#include "platform/streaming.cl"

#define SPAN (SPAN_TILES * TILE)
// Other columns may not be readable where nothing is kept.
#define PACKS (TERM_IS_ARRAY && TERM_BYTES <= 8 && !HAS_OTHER_COLUMNS)
#if PACKS
#include "select/cpu/pack.cl"
#endif

// Returns how many are kept.
INLINE uint mark_span(const Operands* op, uint span, ulong n, bool keeps_rest, uint* marks, total_t* highest) {
  ulong start = (ulong)span * SPAN;
  const ulong end = chunk_end(span, SPAN, n);
  uint count = 0;
#if TERM_IS_ARRAY && !KEEPS_RUN_HEADS && !WITH_ARGMAX
  // This loop makes better vectors than mark_tile's unrolled one.
  for (; start + TILE <= end; start += TILE, ++marks) {
    PREFETCH_RUN(term, start + AHEAD_BYTES / TERM_BYTES, TILE);
    uint kept = 0;
    TILE_VECTORISED for (ulong k = 0; k < TILE; ++k) {
      term_t x;
      term_load(op, start + k, &x);
      kept |= (uint)where_apply(op, x, start + k) << k;
    }
    *marks = kept ^ (keeps_rest ? ~0u >> (32 - TILE) : 0);
    count += popcount(*marks);
  }
#endif
  total_t own = no_highest();
  for (; start < end; start += TILE, ++marks) {
    term_t x[TILE];
    const uint present = term_load_tile(op, start, end, x);
    *marks = mark_tile(op, start, x, present, &own) ^ (keeps_rest ? present : 0);
    count += popcount(*marks);
  }
#if WITH_ARGMAX
  total_merge(highest, &own);
#endif
  return count;
}

// A word of the tile state has a span's count under the stamp.
INLINE void post_count(TileState state, uint span, uint count) {
#if SILENT_TILES
  if (span % SILENT_TILES == 0) return;
#endif
  atomic_xchg((global uint*)state.words + span, state.stamp << 16 | count);
}

// False if it is late.
INLINE bool await_count(TileState state, uint span, uint* count) {
  for (uint tries = 0; tries < PATIENCE; ++tries) {
    const uint seen = peek((global uint*)state.words + span);
    *count = seen & 0xffff;
    if (seen >> 16 == state.stamp) return true;
    relax();
  }
  return false;
}

// Writes what the tiles keep, one element at a time.
INLINE void write_each(const Operands* op, ulong start, ulong end, const uint* marks, ulong slot,
                       ulong capacity) {
  for (; start < end && slot < capacity; start += TILE, ++marks) {
    uint kept = *marks;
    for (const ulong last = slot + fitting(slot, popcount(kept), capacity); slot < last; ++slot) {
      const ulong i = start + lowest_bit(kept);
      kept &= kept - 1;
      TESTED_COLUMNS(COPY_COLUMN)
      OTHER_COLUMNS(COPY_COLUMN)
    }
  }
}

// As COPY_COLUMN, for the whole tiles of a span.
#define PACK_COLUMN(output, input) \
  packed = write_packed(op, &packer, start, packed_tiles, marks, (ulong)next * SPAN, output##_at(op, before));

KERNEL select_spans(OPERAND_PARAMETERS, ulong n, uint spans, global uint* ticket, global ulong* tile_state,
                    uint keeps_rest, ulong capacity, global total_t* totals) {
  const Operands operands = OPERANDS;
  const Operands* op = &operands;
  const TileState state = open_tile_state(tile_state);
  count_group(state);
#if PACKS
  Packer packer;
  start_packer(&packer, n);
#endif
  total_t highest = no_highest();
  // The first `counted` spans keep `before` elements.
  uint counted = 0;
  ulong before = 0;
  for (uint span = draw_span(ticket, spans), next; span < spans; span = next) {
    // The owner of an earlier span may have lost its core. So if that span is late, it is marked here too.
    uint marks[SPAN_TILES];
    uint late_marks[SPAN_TILES];
    uint count;
    uint marked = span;
    do {
      const bool is_own = marked == span;
      const uint found = mark_span(op, marked, n, keeps_rest, is_own ? marks : late_marks, &highest);
      post_count(state, marked, found);
      if (is_own) {
        count = found;
      } else {
        before += found;
        ++counted;
      }
      for (uint posted; counted < span && await_count(state, counted, &posted); ++counted) {
        before += posted;
      }
      marked = counted;
    } while (marked < span);
    if (span == spans - 1) *needed_at(op, 0) = before + count;
    next = draw_span(ticket, spans);

    const ulong start = (ulong)span * SPAN;
    const ulong end = chunk_end(span, SPAN, n);
    uint packed_tiles = 0;
    uint packed = 0;
#if PACKS
    if (count > (end - start) / TILE && before + count <= capacity) {
      packed_tiles = (end - start) / TILE;
      TESTED_COLUMNS(PACK_COLUMN)
    }
#endif
    write_each(op, start + packed_tiles * TILE, end, marks + packed_tiles, before + packed, capacity);
  }
  end_streaming();
#if WITH_ARGMAX
  totals[group_id()] = highest;
#endif
}
