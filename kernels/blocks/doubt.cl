#pragma once
// After gpu/bounded_scan.cl, the two passes of an exact scan have work only if that has set the word
// `doubt`. The last of their kernels puts it back to zero.
#ifdef DOUBT_SIZE
INLINE bool is_settled(const Operands* op) { return *doubt_at(op, 0) == 0; }
INLINE void clear_doubt(const Operands* op) { *doubt_at(op, 0) = 0; }
#else
INLINE bool is_settled(const Operands* op) { return false; }
INLINE void clear_doubt(const Operands* op) {}
#endif
