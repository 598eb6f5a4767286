#pragma once
// A fold that goes through its input in order: scans along the innermost axis, and all that is cut by offsets
// or keys. A program has an accumulator, a way to cut the terms and an engine, in that order.
//
//   cuts     rows, of which the whole input may be the only one; offsets; keys
//   engines  one_pass, on tiles; two_passes, on tiles or serial; warps
#include "fold/doubts.cl"
#include "fold/initial.cl"
#include "fold/stretch.cl"

typedef struct {
  ulong n;
  // How many results a reduction has room for.
  ulong slots;
  ulong row_length;
  // A bit of the doubts stands for 2^doubt_shift positions.
  ulong doubt_shift;
  // An entry of `firsts` stands for 2^first_shift positions. See fold/survey_offsets.cl.
  ulong first_shift;
} Extent;

typedef struct {
  Extent extent;
  global Doubts* doubts;
  const global ulong* firsts;
  bool writes;
} Job;

#define JOB_PARAMETERS \
  OPERAND_PARAMETERS, Extent extent, global Doubts* doubts, const global ulong* firsts, uint writes
#define JOB {extent, doubts, firsts, !TRIES_FIRST || writes}

// After the bits for chunks, a CPU has one for each 32 positions, so that it can pass over settled segments.
INLINE ulong fine_bit(const Job* job, ulong i) { return (job->extent.n >> job->extent.doubt_shift) + 1 + i / 32; }

INLINE void doubt_position(const Job* job, ulong i) {
  note_doubt(job->doubts, i >> job->extent.doubt_shift);
  if (ON_CPU && MAY_DOUBT) set_doubt(job->doubts, fine_bit(job, i));
}

// What can be known of a chunk without its terms: its tails, and where the terms after the last one start.
typedef struct {
  ulong tails;
  ulong open;
} Outline;

#if ON_CPU
#include "fold/serial.cl"
#endif
