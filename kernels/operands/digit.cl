// What a number adds to one limb of an exact sum or, if `of_flags`, to the counts of nonfinite terms.
#include "blocks/flag_counts.cl"

INLINE long ${name}_apply(const Operands* op, ${name}_source_t x, ulong i) {
  const ulong magnitude = ${name}_source_magnitude(x);
  const int shift = (int)${name}_source_place(x) - 32 * (int)op->${name}_limb;
  const ulong moved = shift >= 0 ? magnitude << shift : magnitude >> -shift;
  const long digit = shift > -64 && shift < 32 ? (uint)moved : 0;
  return op->${name}_of_flags ? counts_of(${name}_source_nonfinite(x)) : ${name}_source_negative(x) ? -digit : digit;
}
#include "operands/map.cl"
