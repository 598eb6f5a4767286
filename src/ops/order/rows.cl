#pragma once
// The input `term` as rows along an axis. Its elements are compared by their keys, as in a sort.
#include "types/term_order.cl"

typedef term_word Key;
// What fills the places that hold no element.
#define NO_KEY (~(Key)0)

// The input has the shape (count / inner, length, inner). src/ops/order/rows.hpp has the same layout.
typedef struct {
  ulong count;
  ulong length;
  ulong inner;
} Rows;

typedef struct {
  ulong first;
  ulong step;
  ulong length;
} Row;

INLINE Row row_at(Rows rows, ulong r) {
  const ulong outer = rows.inner == 1 ? r : r / rows.inner;
  return (Row){outer * rows.length * rows.inner + (r - outer * rows.inner), rows.inner, rows.length};
}

INLINE bool load_key(const Operands* op, ulong i, Key* key) {
  term_t x;
  const bool present = term_load(op, i, &x);
  *key = order_of(x);
  return present;
}
