#pragma once
// Rows in order of their bins, as in a CSR matrix. src/ops/bins/grouping.hpp has the same layouts.

// Neighbouring entries of that order: all of one bin's, or a piece of a long bin.
typedef struct __attribute__((aligned(16))) {
  uint first;
  // For a long bin, IS_LONG plus its number among those.
  uint count;
  // For a piece, its bin's number among the long ones.
  ulong bin;
} RowTask;

#define IS_LONG 0x80000000

typedef struct {
  ulong bin;
  uint count;
  uint first_piece;
} LongBin;

typedef struct {
  uint count;
  uint piece_count;
  ulong unused;
  LongBin list[1];
} LongBins;
