// Batcher's bitonic sort. Every merge starts by mirroring, so all of them ascend. It needs a type Sorted, its
// address space SORTED_SPACE, and put_in_order.

// Where entry `e` lies. At any stride, neighbouring work-items then meet in no bank of local memory.
INLINE uint slot_of(uint e) { return GROUP == 1 ? e : e ^ (e / 16 % 4 * 5); }

// Two steps at once, `stride` and half of it, on four entries. A stride of 1 is the last step alone.
INLINE void exchange(SORTED_SPACE Sorted* entries, uint quad, uint stride, bool mirrors) {
  const uint near = max(stride / 2, 1u);
  const uint far = mirrors && stride > 1 ? near ^ (2 * stride - 1) : 2 * near;
  // The slot of an exclusive or is that of the slots.
  const uint a = slot_of((quad & ~(near - 1)) * 4 + (quad & (near - 1))), b = a ^ slot_of(near);
  const uint c = a ^ slot_of(far), d = c ^ slot_of(near);
  Sorted w = entries[a], x = entries[b], y = entries[c], z = entries[d];
  if (stride > 1 && mirrors) {
    put_in_order(&w, &z);
    put_in_order(&x, &y);
  } else if (stride > 1) {
    put_in_order(&w, &y);
    put_in_order(&x, &z);
  }
  put_in_order(&w, &x);
  put_in_order(&y, &z);
  entries[a] = w;
  entries[b] = x;
  entries[c] = y;
  entries[d] = z;
}

// Sorts each `width` of the `size` entries. That is a power of two, and at least 4.
INLINE void sort_by_network(SORTED_SPACE Sorted* entries, uint size, uint width) {
  // The runs that are being merged have `run` entries each.
  uint run = 1, stride = 1;
  do {
    local_barrier();
    for (uint quad = local_id(); quad < size / 4; quad += GROUP) {
      exchange(entries, quad, stride, stride == run);
    }
    stride /= 4;
    if (stride == 0) stride = run *= 2;
  } while (run < width);
  local_barrier();
}
