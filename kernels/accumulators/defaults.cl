// An accumulator is a type, ${name}_t, that sums up some elements of the input `term`. It defines:
//   _clear    makes it that of no terms
//   _add      appends one term. An absent one is 0
//   _merge    appends another accumulator
//   _result   its value as a result_t; false if that is in doubt, or does not fit
// For scans and segments it also has _neutral, a term that changes nothing or, if it COUNTS_TERMS, is absent; and to start from an initial
// value or from the limbs of earlier calls, _add_result and _add_limb.
// It may replace each function below, by defining the macro that is tested for.

#if !defined(${NAME}_DELIVERS) && !UNROUNDED
// Writes a reduction's result, and returns what _result does.
INLINE bool ${name}_deliver(const Operands* op, const ${name}_t* total, ulong slot) {
  result_t y;
  const bool is_sure = ${name}_result(total, &y);
  result_store(op, slot, y);
  return is_sure;
}
#endif

#ifndef ${NAME}_ADDS_ITEMS
// Appends TERMS terms. The first has `position`; see term_offset().
INLINE void ${name}_add_items(${name}_t* total, const term_t* x, uint present, ulong position, uint step) {
  UNROLLED for (uint k = 0; k < TERMS; ++k) ${name}_add(total, x[k], has_bit(present, k), position + term_offset(k, step));
}
#endif

#if ON_CPU
INLINE void ${name}_add_element(const Operands* op, ${name}_t* total, ulong i, ulong position) {
  term_t x;
  const bool present = term_load(op, i, &x);
  ${name}_add(total, x, present, position);
}

#ifndef ${NAME}_ADDS_RUNS
// Appends the elements from `i` up to `end`. The first has `position`.
INLINE void ${name}_add_run(const Operands* op, ${name}_t* total, ulong i, ulong end, ulong position) {
  const ulong shift = position - i;
  ${name}_t own = *total;
#if COMMUTES
  for (; i + VECTOR_BLOCK <= end; i += VECTOR_BLOCK) {
    prefetch_block(op, i, VECTOR_BLOCK);
    VECTORISED for (ulong k = 0; k < VECTOR_BLOCK; ++k) ${name}_add_element(op, &own, i + k, i + k + shift);
  }
#else
  // Each step of an operator waits for the one before, so two halves go side by side.
  const ulong length = end - i >= 16 ? (end - i) / 2 : 0;
  if (length != 0) {
    ${name}_t later;
    ${name}_clear(&later);
    for (const ulong middle = i + length; i < middle; ++i) {
      ${name}_add_element(op, &own, i, i + shift);
      ${name}_add_element(op, &later, i + length, i + length + shift);
    }
    ${name}_merge(&own, &later);
    i += length;
  }
#endif
  for (; i < end; ++i) ${name}_add_element(op, &own, i, i + shift);
  *total = own;
}
#endif
#endif
