// The manual's snippets for MPI, on one rank.
#include <gtest/gtest.h>

#include <cltally/mpi.hpp>

namespace {

void run_snippets() {
  const cltally::Queue queue;
  const std::vector<float> my_values{1, 4, 2};
  const std::vector my_index{0, 1, 0};
  const std::vector<float> my_weights{8, 16, 32};
  const auto my_device_values = cltally::to_device(queue, my_values);
  {
#include "mpi/top.cpp.inc"
    EXPECT_TRUE(total == 7 && highest && highest->position == 1);
    EXPECT_EQ(cltally::Array<float>(totals).to_vector().at(0), 40);
    EXPECT_EQ(cltally::Array<float>(my_prefixes).to_vector().at(1), 5);
  }
  cltally::mpi::Communicator world(MPI_COMM_WORLD);
  cltally::SumAccumulator totals(queue, cltally::Scalar::f32);
  const auto read_my_file = [] { return std::vector<float>{1, 2}; };
#include "mpi/failures.cpp.inc"
  EXPECT_EQ(totals.result().as<float>(), 3);
}

TEST(Manual, SeveralMachines) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  run_snippets();
  MPI_Finalize();
}

}  // namespace
