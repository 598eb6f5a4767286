#pragma once
// collectives/group_scan.cl for 32-bit counts.
typedef uint Prefix;
#define PREFIX_IS_INTEGER 1
INLINE Prefix no_prefix(void) { return 0; }
INLINE Prefix extend(Prefix a, Prefix b) { return a + b; }
#include "collectives/group_scan.cl"
