// The segment of each position, among `count` that lie between the offsets in the input `cut`.
INLINE bool ${name}_load(const Operands* op, ulong i, ${name}_t* x) {
  ulong low = 0;
  for (ulong high = op->${name}_count - 1; low < high;) {
    const ulong middle = low + (high - low) / 2;
    ${name}_cut_t end;
    ${name}_cut_load(op, middle + 1, &end);
    low = (ulong)end <= i ? middle + 1 : low;
    high = (ulong)end <= i ? high : middle;
  }
  *x = low;
  return true;
}
#include "operands/computed.cl"
