// A loop that no compiler can fold, with as many rounds as the word says. See src/launch/driver_checks.cpp.
kernel void long_loop(global uint* word) {
  const uint rounds = *word;
  uint mixed = 0;
  for (uint k = 0; k < rounds; ++k) mixed = (mixed ^ k) * 3 + 1;
  *word = mixed;
}
