// A million particles, shared among the ranks. It prints the same bits for any number of them:
//   mpirun -n 3 build/bin/cltally_particles
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <vector>

#include "cltally/mpi.hpp"

namespace {

constexpr std::uint64_t particles = 1'000'000;
constexpr std::uint64_t cells = 4;

struct Share {
  std::vector<double> charges;
  std::vector<std::int32_t> cell;
};

/// Charges of both signs and many sizes, whose ordinary sum would depend on the order.
Share make_share(std::uint64_t rank, std::uint64_t ranks) {
  Share share;
  for (std::uint64_t i = particles * rank / ranks; i < particles * (rank + 1) / ranks; ++i) {
    const double size = std::ldexp(static_cast<double>(i * 7919 % 1'000'003), -static_cast<int>(i % 61));
    share.charges.push_back(i % 2 == 0 ? size : -size);
    share.cell.push_back(static_cast<std::int32_t>(i / 3 % cells));
  }
  return share;
}

void run() {
  cltally::mpi::Communicator world(MPI_COMM_WORLD);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // A rank that has no device, or too little memory, must not leave the others waiting.
  std::optional<cltally::Queue> opened;
  Share share;
  cltally::together(world, [&] {
    opened.emplace();
    share = make_share(world.rank(), ranks);
  });
  const cltally::Queue& queue = opened.value();

  const auto total = cltally::sum(world, queue, share.charges).as<double>();
  const auto highest = cltally::argmax(world, queue, share.charges).value();
  const cltally::Array<double> in_cells(
      cltally::bincount(world, queue, share.cell, share.charges, {.bins = cells}));
  std::vector<double> running(share.charges.size());
  cltally::scan_into(world, queue, share.charges, running);

  if (world.rank() != ranks - 1) return;
  std::printf("total charge %.17g\n", total);
  std::printf("last running sum %.17g\n", running.back());
  std::printf("highest charge %.17g, of particle %llu\n", highest.value.as<double>(),
              static_cast<unsigned long long>(highest.position));
  for (const double charge : in_cells.to_vector()) std::printf("in a cell %.17g\n", charge);
}

}  // namespace

int main(int argc, char** argv) {
  // OpenCL drivers and cltally start threads, but only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  try {
    run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
