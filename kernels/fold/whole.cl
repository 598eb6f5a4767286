// No cuts: the input is one segment, which has no tail and may have an initial value.
#include "fold/job.cl"

typedef uint Cursor;

INLINE Piece next_piece(const Operands* op, const Job* job, Cursor* cursor, ulong i, ulong end) {
  return (Piece){end, false, false};
}

INLINE void close_segment(const Operands* op, const Job* job, Cursor cursor, ulong slot, ulong tail,
                          result_t y) {}

INLINE Total initial_total(const Operands* op) {
  initial_t x;
  const bool is_given = initial_load(op, 0, &x);
  return total_of(x, is_given, UNIT_PLACE);
}
