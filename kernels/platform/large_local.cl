// Uses both ends of more local memory than the driver reports. See src/ops/bins/tuning.hpp.
#define WORDS (195 * 256)

kernel void large_local(global uint* word) {
  volatile local uint words[WORDS];
  const uint last = WORDS - 1 - get_local_id(0);
  words[get_local_id(0)] = *word;
  words[last] = *word + 1;
  *word = words[get_local_id(0)] + words[last];
}
