#pragma once
// The number of a bin. It is wide only if it must be, and a bad index never gives one.
#if WIDE_BINS
typedef ulong Bin;
#else
typedef uint Bin;
#endif
#define NO_BIN (~(Bin)0)
