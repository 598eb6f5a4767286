// A GPU's strategy for more bins than local memory holds. Atomics on global memory are slow, and collapse
// on skewed input, so the input is partitioned into buckets of as many bins as a group can keep:
//   sort_tiles      checks the indices, and sorts each tile's terms, or long rows' positions, by bucket
//   plan_tasks      cuts the buckets into tasks of even length
//   add_buckets     adds up each task, from a run in each of its tiles
//   finish_buckets  rounds the buckets that several tasks share
#pragma once

#include "ops/tally.hpp"

namespace cltally::detail {

/// What a partition leaves beside the bins.
enum class Payload : std::uint8_t {
  terms,
  /// The low 16 bits of each moved row's position in the input, where its terms are then read.
  positions,
  /// Each row's place in its sorted tile, for with_moved_terms.
  ranks,
};

/// Positions and ranks depend on the indices alone, so a plan can keep them beyond the call.
enum class Lifetime : std::uint8_t { call, kept };

struct Partition {
  /// Rows of bins in a bucket.
  std::uint64_t bucket_rows;
  Shape shape;
  std::uint64_t max_tasks;
  Payload holds;
  /// See kernels/gpu/buckets.cl.
  AnyArray table;
  AnyArray tasks;
  /// Each moved row's bin, counted from the start of its bucket.
  AnyArray bins;
  /// Counts have none.
  std::optional<AnyArray> payload;
};

bool suits_buckets(const Call& call, const Tally& tally);
/// Whether a row fills enough of a memory transaction to be read where it lies.
bool has_long_rows(const Tally& tally);
std::uint64_t bucket_rows(const Call& call, const Tally& tally);
std::uint64_t max_buckets(const Call& call);

std::uint64_t partition_bytes(const Call& call, const Tally& tally, Payload holds);
/// For terms or ranks, the tally must have one column.
Partition partition_by_bucket(Call& call, const Tally& tally, Payload holds,
                              Lifetime lifetime = Lifetime::call);
/// From a partition that holds ranks to one that holds these terms.
Partition with_moved_terms(Call& call, Partition partition, const Node& terms);
void add_buckets(Call& call, const Tally& tally, const Partition& partition);

}  // namespace cltally::detail
