#include <cltally.cl>

// Each work-item appends a ray's weight and its cell to two parallel arrays.
kernel void trace_rays(global cltally_list* list, global float* weights, global uint* cells) {
  local cltally_space space;
  const uint cell = get_global_id(0);
  ulong slot;
  // Every work-item of the group must make the call. One that has nothing to append passes false.
  if (cltally_append(list, true, &slot, &space)) {
    weights[slot] = 0.5f * cell;
    cells[slot] = cell;
  }
}
