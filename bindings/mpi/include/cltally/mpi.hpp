// The operations of cltally/ranks.hpp over MPI. Link cltally::mpi.
#pragma once

#include <mpi.h>

#include "cltally/ranks.hpp"

namespace cltally::mpi {

/// Borrows an intracommunicator. Only collectives are used on it, and only by the calling thread.
/// If its error handler lets an MPI call return a failure, that is thrown as an Error.
class Communicator final : public Ranks {
 public:
  /// Throws UsageError unless MPI is running and `communicator` is an intracommunicator.
  explicit Communicator(MPI_Comm communicator);

  [[nodiscard]] int rank() const override { return rank_; }
  void sum(std::span<std::uint64_t> words) override;
  void least(std::span<std::int64_t> words) override;
  void sum_before(std::span<std::uint64_t> words) override;

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
};

}  // namespace cltally::mpi
