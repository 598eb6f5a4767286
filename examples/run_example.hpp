#pragma once

#include <cstdio>
#include <exception>

/// An example's exit status: 0 if it returns true, 1 if its result was wrong, 2 if it could not run.
template <class Example>
int run_example(Example example) {
  try {
    if (example()) return 0;
    std::fputs("the result is wrong\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
