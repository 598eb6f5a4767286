// How a group reads its share in order/long_quantiles.cl.

// This work-item's keys of the share's tile at `start`, and a bit for each that is there.
INLINE uint load_keys(const Operands* op, Share share, ulong start, Key* keys) {
  uint present = 0;
  if (share.step == 1) {
    term_t x[ITEMS];
    present = term_load_tile(op, share.first + start, share.first + share.end, x);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) keys[k] = order_of(x[k]);
    if (start < share.begin && local_id() == 0) present &= ~0u << (share.begin - start);
  } else {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      const ulong j = start + k * GROUP + local_id();
      keys[k] = 0;
      if (j < share.end) present |= (uint)load_key(op, share.first + j * share.step, keys + k) << k;
    }
  }
  return present;
}

#define ALL_ITEMS (~0u >> (32 - ITEMS))
#define FOR_TILES(start, share) \
  for (ulong start = (share).begin / TILE * TILE; start < (share).end; start += TILE)

INLINE void count_tile(const Key* keys, uint present, Share share, Range* ends, local uint* counters) {
  const uint shift = digit_shift(share.width);
  Range tile = *ends;
  tile.count = 0;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    include_key(&tile, keys[k], has_bit(present, k) & (keys[k] - share.low <= share.width));
  }
  *ends = tile;
  if (tile.count == 0) return;
  UNROLLED for (uint k = 0; k < ITEMS; ++k) {
    const bool is_inside = has_bit(present, k) & (keys[k] - share.low <= share.width);
    atomic_inc(&counters[is_inside ? (uint)((keys[k] - share.low) >> shift) : DIGITS]);
  }
}

INLINE Range count_share(const Operands* op, Share share, local uint* counters) {
  Range own = no_range();
  FOR_TILES(start, share) {
    Key keys[ITEMS];
    const uint present = load_keys(op, share, start, keys);
    if (present == ALL_ITEMS) {
      count_tile(keys, ALL_ITEMS, share, &own, counters);
    } else {
      count_tile(keys, present, share, &own, counters);
    }
  }
  return own;
}

INLINE Key gather_share(const Operands* op, Share share, global uint* size, global Key* gathered) {
  const Key high = share.low + share.width;
  Key above = NO_KEY;
  FOR_TILES(start, share) {
    Key keys[ITEMS];
    const uint present = load_keys(op, share, start, keys);
    uint count = 0;
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      count += has_bit(present, k) & (keys[k] - share.low <= share.width);
      above = min(above, has_bit(present, k) & (keys[k] > high) ? keys[k] : NO_KEY);
    }
    if (count == 0 || share.width == 0) continue;
    global Key* to = gathered + atomic_add(size, count);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
      if (has_bit(present, k) && keys[k] - share.low <= share.width) *to++ = keys[k];
    }
  }
  return above;
}
