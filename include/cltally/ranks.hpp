// Operations on an input that is spread over several processes: rank 0's part, then rank 1's, and so on.
// All are collective. Each has the bits of one call on the whole input, and positions count from its start.
// If one fails on any rank, it throws on all. cltally/mpi.hpp has the Ranks of an MPI communicator.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "cltally/from_host.hpp"

namespace cltally {

/// The collectives that cltally needs of a group of processes. Each works in place, on 1 to 2^24 words.
/// What the words mean is private, and may change with cltally's version: do not store them.
class Ranks {
 public:
  virtual ~Ranks() = default;

  /// This process's number, from 0.
  [[nodiscard]] virtual int rank() const = 0;
  /// Each word becomes its sum over all ranks, modulo 2^64: MPI_Allreduce with MPI_SUM.
  virtual void sum(std::span<std::uint64_t> words) = 0;
  /// Each word becomes its least over all ranks: MPI_Allreduce with MPI_MIN.
  virtual void least(std::span<std::int64_t> words) = 0;
  /// Each word becomes its sum over the lower ranks: MPI_Exscan with MPI_SUM. Rank 0 may get anything.
  virtual void sum_before(std::span<std::uint64_t> words) = 0;
};

/// Runs this rank's `work`, which must not be collective. If that throws on any rank, this throws on all:
/// what it threw on the lowest such rank, and elsewhere an Error of that kind that names the rank.
void together(Ranks& ranks, const std::function<void()>& work);

/// Always exact.
Value sum(Ranks& ranks, const Queue& queue, const Chunk& values, const SumOptions& options = {});

/// For these along axes or by bin, see StatisticsAccumulator.
Value mean(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options = {});
Value variance(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options = {});
Value deviation(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options = {});

std::optional<Value> min(Ranks& ranks, const Queue& queue, const Chunk& values);
std::optional<Value> max(Ranks& ranks, const Queue& queue, const Chunk& values);
std::optional<Extremum<Value>> argmin(Ranks& ranks, const Queue& queue, const Chunk& values);
std::optional<Extremum<Value>> argmax(Ranks& ranks, const Queue& queue, const Chunk& values);

/// Every rank gets all bins. `rows` and `add` are refused.
AnyArray bincount(Ranks& ranks, const Queue& queue, const Chunk& index, const BincountOptions& options = {});
AnyArray bincount(Ranks& ranks, const Queue& queue, const Chunk& index, const Chunk& weights,
                  const BincountOptions& options = {});

/// The prefixes of this rank's part. Always exact. Every rank gives the same initial value.
AnyArray scan(Ranks& ranks, const Queue& queue, const AnyInput& values, const ScanOptions& options = {});
void scan_into(Ranks& ranks, const Queue& queue, const HostInput& values, const HostOutput& out,
               const ScanOptions& options = {});

}  // namespace cltally
