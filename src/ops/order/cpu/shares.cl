// How a work-item reads its share in order/long_quantiles.cl.

// The keys of a block that lie in the range, in its order and less its low end.
#define BLOCK 512
typedef struct {
  Key offsets[BLOCK + 8];
  uint count;
  Key above;
} Sifted;

INLINE void sift_with_step(const Operands* op, Share share, ulong start, ulong step, Range* ends,
                           Sifted* sifted) {
  const uint size = min(share.end - start, (ulong)BLOCK);
  uchar is_inside[BLOCK + 8];
  Range seen = {ends->low, ends->high, 0};
  Key above = sifted->above;
  VECTORISED for (uint k = 0; k < size; ++k) {
    Key key;
    const bool present = load_key(op, share.first + (start + k) * step, &key);
    const bool inside = present & (key - share.low <= share.width);
    sifted->offsets[k] = key - share.low;
    is_inside[k] = inside;
    include_key(&seen, key, inside);
    above = min(above, present & (key > share.low + share.width) ? key : NO_KEY);
  }
  *ends = seen;
  sifted->above = above;
  sifted->count = seen.count;
  if (seen.count == size || seen.count == 0) return;

  vstore8((uchar8)0, 0, is_inside + size);
  for (uint first = 0, count = 0; count < seen.count; first += 8) {
    const ulong flags = as_ulong(vload8(0, is_inside + first));
    if (flags == 0) continue;
    UNROLLED for (uint k = 0; k < 8; ++k) {
      sifted->offsets[count] = sifted->offsets[first + k];
      count += (uchar)(flags >> 8 * k);
    }
  }
}

INLINE void sift(const Operands* op, Share share, ulong start, Range* ends, Sifted* sifted) {
  if (share.step == 1) {
    sift_with_step(op, share, start, 1, ends, sifted);
  } else {
    sift_with_step(op, share, start, share.step, ends, sifted);
  }
}

INLINE Range count_share(const Operands* op, Share share, local uint* counters) {
  const uint shift = digit_shift(share.width);
  Range ends = no_range();
  Sifted sifted;
  sifted.above = NO_KEY;
  for (ulong start = share.begin; start < share.end; start += BLOCK) {
    sift(op, share, start, &ends, &sifted);
    uint k = 0;
    // Loads come before stores, since a core may not let them pass a store whose address is still unknown.
    for (; k + 8 <= sifted.count; k += 8) {
      uint digits[8];
      UNROLLED for (uint d = 0; d < 8; ++d) digits[d] = sifted.offsets[k + d] >> shift;
      UNROLLED for (uint d = 0; d < 8; ++d) ++counters[digits[d]];
    }
    for (; k < sifted.count; ++k) ++counters[sifted.offsets[k] >> shift];
  }
  return ends;
}

INLINE Key gather_share(const Operands* op, Share share, global uint* size, global Key* gathered) {
  Range ends = no_range();
  Sifted sifted;
  sifted.above = NO_KEY;
  for (ulong start = share.begin; start < share.end; start += BLOCK) {
    sift(op, share, start, &ends, &sifted);
    if (sifted.count == 0 || share.width == 0) continue;
    global Key* to = gathered + atomic_add(size, sifted.count);
    for (uint k = 0; k < sifted.count; ++k) to[k] = share.low + sifted.offsets[k];
  }
  return sifted.above;
}
