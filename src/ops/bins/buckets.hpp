// A GPU's strategy for more bins than local memory holds. Atomics on global memory are slow, and collapse
// on skewed input, so the input is partitioned into buckets of as many bins as a group can keep:
//   sort_tiles      checks the indices, and sorts each tile's terms by bucket
//   plan_tasks      cuts the buckets into tasks of even length
//   add_buckets     adds up each task, from a run in each of its tiles
//   finish_buckets  rounds the buckets that several tasks share
// Every job here has one column.
#pragma once

#include "ops/bins/local_bins.hpp"

namespace cltally::detail {

/// How the bins and the work are cut up. A partition serves every job with the same index and cuts.
struct BucketCuts {
  /// The bins in a bucket.
  std::uint64_t bins;
  /// A bucket with more terms than `max_whole` is shared between tasks of at most about `task_length`.
  std::uint64_t task_length;
  std::uint64_t max_whole;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of a defaulted comparison for a pointer.
  friend auto operator<=>(const BucketCuts&, const BucketCuts&) = default;
};

struct BucketLayout {
  BucketCuts cuts;
  BinRoom room;
  /// The buckets of one round, which partitions the input anew, and whether there are several.
  std::uint64_t buckets;
  bool in_rounds;
  /// The buckets that the global bins have room for. If that is not all, then `groups` loop over the tasks.
  std::uint64_t global_buckets;
  std::optional<std::uint64_t> groups;
  /// Whether the four steps take only two launches.
  bool shares_launches;
};

/// What a partition leaves beside the bins. The last two depend on the indices alone, so plans keep them.
enum class Payload : std::uint8_t {
  terms,
  /// The low 16 bits of each moved term's position, where it is then read. This suits clustered indices.
  positions,
  /// Each term's place in its sorted tile, for with_moved_terms.
  ranks,
};

struct Partition {
  Payload holds;
  /// The round's part of the bins.
  std::uint32_t first_bin;
  std::uint32_t bin_count;
  Shape shape;
  std::uint32_t max_tasks;
  /// See gpu/buckets.cl.
  AnyArray table;
  AnyArray tasks;
  /// Each moved term's bin, counted from the start of its bucket.
  AnyArray bins;
  /// Counts have none.
  std::optional<AnyArray> payload;
};

/// Nothing if the job does not suit buckets.
std::optional<BucketLayout> bucket_layout(const Call& call, const ScatterAdd& job);
void add_in_buckets(Call& call, const ScatterAdd& job, const BucketLayout& layout);

std::uint64_t max_buckets(const Call& call);
std::uint64_t partition_bytes(const Call& call, const ScatterAdd& job, std::uint64_t buckets);
/// Takes the memory, which lasts beyond the call unless it `holds` terms.
Partition new_partition(Call& call, const ScatterAdd& job, const BucketLayout& layout, Payload holds);
void fill_partition(Call& call, const ScatterAdd& job, const BucketLayout& layout, std::uint64_t first_bin,
                    Partition& partition);
/// From a partition that holds ranks to one that holds these terms.
Partition with_moved_terms(Call& call, Partition partition, const Node& terms);

/// The global bins of a layout, and then the launches that add a partition's terms.
Buffer global_bins_for(Call& call, const ScatterAdd& job, const BucketLayout& layout);
void add_buckets(Call& call, const ScatterAdd& job, const BucketLayout& layout, const Partition& partition,
                 const Buffer& sums);

}  // namespace cltally::detail
