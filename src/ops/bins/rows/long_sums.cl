#pragma once
// The pieces of a long bin meet in global bins, one for each of its columns.
#include "bins/rows/tasks.cl"
#include "bins/take_bin.cl"

typedef GlobalBins Pieces;

INLINE Pieces open_pieces(global long* words, ulong stride) { return open_global_bins(words, stride); }

// Most pieces have nothing new to tell, so they look first.
INLINE void close_pieces(const Pieces* pieces, global SharedStatus* shared) {
#if EXACT
  global Status* status = &shared->status;
  if (pieces->touched.end != 0) {
    if (peek(&status->first_limb) < ~pieces->touched.first)
      atomic_max(&status->first_limb, ~pieces->touched.first);
    if (peek(&status->end_limb) < pieces->touched.end) atomic_max(&status->end_limb, pieces->touched.end);
  }
  if (pieces->nonfinite != 0) atomic_or(&status->nonfinite, 1);
#endif
}

INLINE result_t take_pieces(const Pieces* pieces, Status status, LongBin bin, ulong cell, ulong first_part,
                            uint parts, ulong columns, result_t existing, Output output, ulong4 rule) {
  return updated(existing, take_bin(pieces, cell, status, 0, existing, bin.count, output));
}
