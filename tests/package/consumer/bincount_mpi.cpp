#include <cltally/mpi.hpp>
#include <cstdio>

int main() try {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  cltally::mpi::Communicator world(MPI_COMM_WORLD);
  const cltally::Queue queue;
  const std::vector index{0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
  const std::vector<float> weights{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  const cltally::Array<float> totals(cltally::bincount(world, queue, index, weights, {.bins = 5}));
  for (const float total : totals.to_vector()) std::printf("%g\n", total);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
