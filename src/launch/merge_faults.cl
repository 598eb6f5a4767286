#include "faults/fault.cl"

KERNEL merge_faults(const global Fault* first, const global Fault* second, global Fault* merged) {
  *merged = is_fault(first) ? *first : *second;
}
