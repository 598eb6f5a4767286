// Keeps 192 words alive across a barrier. It is never run. See src/launch/driver_checks.hpp.
#define VECTORS 12

kernel void many_registers(global uint16* words) {
  uint16 kept[VECTORS];
  _Pragma("unroll") for (uint k = 0; k < VECTORS; ++k) kept[k] = words[get_global_id(0) * VECTORS + k];
  barrier(CLK_GLOBAL_MEM_FENCE);
  _Pragma("unroll") for (uint k = 0; k < VECTORS; ++k) words[k * get_global_size(0) + get_global_id(0)] = kept[k];
}
