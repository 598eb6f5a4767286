// The arguments that bincount, scatter, histogram and plans have in common, checked and made plain.
#pragma once

#include <optional>
#include <vector>

#include "cltally/bincount.hpp"
#include "ops/bins/operands.hpp"
#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

/// An index with rows of values, as the user gave them.
struct BinnedRows {
  Node index;
  /// Null if there are none.
  Node values;
  /// For messages.
  const char* values_name;
  std::uint64_t columns;
  std::optional<AnyArray> rows;
  const char* index_name = "index";
  std::vector<std::uint64_t> shape{};
  std::size_t axis = 0;
};

struct Binning {
  /// Of the chosen rows alone.
  Node index;
  /// Scalars, `columns` for each index.
  Node values;
  /// The lanes of a vector count as columns.
  std::uint64_t columns;
  unsigned lanes;
  const char* index_name = "index";
  const char* values_name = "weights";
  /// Nothing if the index is a flat list.
  std::optional<IndexAxis> axis{};

  /// The result's elements for each bin.
  [[nodiscard]] std::uint64_t bin_size() const {
    return columns / lanes * (axis ? axis->outer * axis->inner : 1);
  }
};

Binning make_binning(const BinnedRows& given);

/// Just enough for the largest index, if there is one.
std::uint64_t bins_to_hold(const std::optional<Value>& largest, int base);

/// Throws DeviceError unless the device can hold so many bins, each of `bin_size` elements of `type`.
void require_room(const Queue& queue, std::uint64_t bins, std::uint64_t bin_size, Type type);

/// The number of bins: as given, else as many as `out` has room for, else enough for the largest index.
/// Throws if they disagree, or if so many results of type `type` cannot fit on the device.
std::uint64_t count_bins(const Queue& queue, const Binning& binning, const std::optional<std::uint64_t>& bins,
                         int base, const AnyArray* out, Type type, const WaitList& after);

/// Declares the arguments to the call and checks their ids. Returns `out`, or else a new result.
AnyArray begin_binning(Call& call, const Binning& binning, const AnyArray* out, bool add, Type type,
                       std::uint64_t bins);

ScatterAdd job_of(const Binning& binning, IndexRange range, OutOfRange out_of_range, const AnyArray& result,
                  bool add);

/// bincount and bincount_into, where `weights` and `out` may be null.
AnyArray run_bincount(const Queue& queue, const Node& index, const Node& weights, const AnyArray* out,
                      BincountOptions options, const char* index_name = "index");

}  // namespace cltally::detail
