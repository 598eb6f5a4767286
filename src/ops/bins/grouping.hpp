// The strategy for wide rows and for plans. Only positions are sorted by bin, as in a CSR matrix, and each
// bin's rows are then read where they lie. A long bin is cut into pieces, so skew costs little. The kernels
// are in rows/.
#pragma once

#include <span>

#include "ops/bins/extremes.hpp"
#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

/// How bins are shared out.
struct RowSplit {
  /// The work-items that take a bin's rows in turn. There are several only for rows of one column.
  std::uint32_t team;
  /// A bin with more rows than this is long: a power of two.
  std::uint32_t piece_length;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of a defaulted comparison for a pointer.
  friend auto operator<=>(const RowSplit&, const RowSplit&) = default;
};

struct Grouping {
  RowSplit split;
  /// Each entry's row of the terms.
  Node order;
  /// See rows/tasks.cl. There is room for `max_pieces` pieces, and then come the bins' tasks.
  AnyArray tasks;
  AnyArray long_bins;
  std::uint32_t max_pieces;
  std::uint32_t max_long_bins;
};

/// Whether the kernels can number so many entries and bins.
bool can_group(std::uint64_t entries, std::uint64_t bins);
/// Whether the job's rows are wide and many enough to be worth it.
bool suits_grouping(const Call& call, const ScatterAdd& job);
/// Of the job's index, it looks only at the size.
RowSplit row_split(const Call& call, const ScatterAdd& job);

enum class Lifetime : std::uint8_t { call, kept };

/// Checks the indices. Unless it is kept, it may leave out the empty bins of a table that is added to.
Grouping group_by_bin(Call& call, const ScatterAdd& job, RowSplit split, Lifetime lifetime = Lifetime::call);

/// From this entry of a bin on, its rows lie in another block of the terms.
struct BlockStart {
  std::uint32_t entry;
  std::uint32_t block;
};

/// For entries that are in order already. Bin b has those from `offsets[b]` to `offsets[b + 1]`. Pieces also
/// end at the `starts`, and go block by block, so that neighbouring bins find each other's rows in the cache.
Grouping grouping_of(const Queue& queue, std::span<const std::uint32_t> offsets,
                     std::span<const BlockStart> starts, RowSplit split);

/// Neither looks at the job's index.
void add_grouped(Call& call, const ScatterAdd& job, const Grouping& grouping);
void find_grouped_extremes(Call& call, const ScatterAdd& job, const Grouping& grouping,
                           const Extremes& sought);

}  // namespace cltally::detail
