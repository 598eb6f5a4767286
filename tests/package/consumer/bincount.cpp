#include <cltally/cltally.hpp>
#include <cstdio>

int main() try {
  const cltally::Queue queue;
  const auto index = cltally::to_device(queue, std::vector{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  const auto weights = cltally::to_device(queue, std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  try {
    cltally::bincount(queue, index, weights, {.bins = 4}).wait();
    return 1;
  } catch (const cltally::IndexError& error) {
    // Exceptions keep their types when they leave the shared library.
    if (error.position() != 8) throw;
  }
  for (const float total : cltally::bincount(queue, index, weights, {.bins = 5}).to_vector()) {
    std::printf("%g\n", total);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
