// Copies the records of many calls to one buffer, for one read. See src/launch/verdict.hpp.
#include "faults/fault.cl"

// Bit k of `overflows` says that record k is an overflow's, which is cleared for its next call.
#define EIGHT(DO, row) DO(row##0) DO(row##1) DO(row##2) DO(row##3) DO(row##4) DO(row##5) DO(row##6) DO(row##7)
#define RECORDS(DO) EIGHT(DO, a) EIGHT(DO, b) EIGHT(DO, c) EIGHT(DO, d)
#define PARAMETER(record) , global Fault* record
#define ELEMENT(record) record,

KERNEL collect_faults(global Fault* all, uint count, uint overflows RECORDS(PARAMETER)) {
  global Fault* const records[] = {RECORDS(ELEMENT)};
  ROLLED for (uint k = 0; k < count; ++k) {
    global Fault* record = records[k] + (has_bit(overflows, k) ? OVERFLOW_SLOT : 0);
    all[k] = *record;
    if (has_bit(overflows, k)) record->kind = 0;
  }
}
