// A GPU's strategy for more bins than local memory holds. Atomics on global memory are slow, and collapse
// on skewed input, so the input is partitioned into buckets of as many bins as a group can keep:
//   count_buckets    counts each bucket's elements, checks the indices and notices an input already in order
//   plan_buckets     lays the buckets out and cuts them into tasks of even length
//   move_to_buckets  moves the terms there, or for long rows just the rows' numbers
//   add_buckets      adds up each task
//   finish_buckets   rounds the buckets that had to go through the store
#pragma once

#include "ops/tally.hpp"

namespace cltally::detail {

/// Where each bucket goes. It depends on the indices alone, so a plan can keep it.
struct BucketLayout {
  /// Rows of bins in a bucket.
  std::uint64_t bucket_rows;
  std::uint64_t max_tasks;
  /// A Layout: see kernels/gpu/buckets.cl.
  AnyArray record;
};

struct Partition {
  BucketLayout layout;
  /// Each moved row's bin, counted from the start of its bucket. Without it, the payload has records of both.
  std::optional<AnyArray> bins;
  /// The moved terms, if there are any; or each moved row's position in the input.
  std::optional<AnyArray> payload;
  bool holds_positions;
};

bool suits_buckets(const Call& call, const Tally& tally);
/// Whether a row fills enough of a memory transaction to be read where it lies.
bool has_long_rows(const Tally& tally);
std::uint64_t bucket_rows(const Call& call, const Tally& tally);

/// Whether the arrays of a layout or a partition last only for the call.
enum class Lifetime : std::uint8_t { call, kept };

BucketLayout lay_out_buckets(Call& call, const Tally& tally, Lifetime lifetime);
/// For a tally of one column. Without a layout it makes one.
Partition partition_terms(Call& call, const Tally& tally, const BucketLayout* kept = nullptr);
Partition partition_rows(Call& call, const Tally& tally, Lifetime lifetime = Lifetime::call);

void add_buckets(Call& call, const Tally& tally, const Partition& partition);

}  // namespace cltally::detail
