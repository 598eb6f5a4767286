// Short cuts through a packet, for floats that are summed in pairs of doubles. A few floats mostly add
// without rounding in one double, so these keep just a lower and an upper bound on the sum: two additions
// for a term, where a pair takes eight. Each returns false if the bounds leave a doubt.

INLINE Bounds bounds_of(Total total) { return bounded_sum((Bounds){total.sum, total.sum}, total.lost); }

INLINE bool try_open_total(Packet packet, Total* total) {
  const uint open = ~0u << (32 - clz(packet.tails));
  Bounds sum = {0, 0};
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    // With a choice in place of the product, the compiler would keep every term's double for the next walk.
    sum = bounded_sum(sum, term_decode(packet.x[k]) * (has_bit(open, k) ? 1.0f : 0.0f));
  }
  *total = (Total){sum.high, 0};
  return sum.low == sum.high;
}

#if IS_SCAN
// What lies between two bounds that round alike rounds so too.
INLINE bool try_scan(const Job* job, Packet packet, Total before, result_t* y) {
  Bounds sum = bounds_of(before);
  const float first = sum.high;
  float doubt = first - (float)sum.low;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    sum = bounded_sum(sum, term_decode(packet.x[k]));
    const float high = sum.high;
    doubt += high - (float)sum.low;
    y[k] = result_encode(high);
    if (has_bit(packet.tails, k)) sum = (Bounds){0, 0};
  }
  if (job->exclusive) {
    UNROLLED for (uint k = PACKET - 1; k > 0; --k) y[k] = has_bit(packet.tails, k - 1) ? 0 : y[k - 1];
    y[0] = result_encode(first);
  }
  return doubt == 0;
}
#elif STAGES
INLINE bool try_stage(Packet packet, Prefix before, local FoldSpace* space) {
  Bounds sum = bounds_of(total_in(before));
  uint rank = tails_in(before);
  bool is_sure = true;
  UNROLLED for (uint k = 0; k < PACKET; ++k) {
    sum = bounded_sum(sum, term_decode(packet.x[k]));
    if (!has_bit(packet.tails, k)) continue;
    is_sure &= sum.low == sum.high;
    stage(packet.offset + k, rank++, (Total){sum.high, 0}, result_encode((float)sum.high), space);
    sum = (Bounds){0, 0};
  }
  return is_sure;
}
#endif
