#include "ops/bins/binning.hpp"

#include <algorithm>

#include "cltally/extreme.hpp"
#include "core/types.hpp"
#include "ops/work.hpp"

namespace cltally::detail {
namespace {

constexpr GatherOptions unchecked = {.out_of_range = OutOfRange::drop};

/// At most UINT64_MAX.
std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

std::optional<IndexAxis> axis_of(const BinnedRows& given) {
  const std::vector<std::uint64_t>& shape = given.shape;
  if (given.axis >= std::max<std::size_t>(shape.size(), 1)) {
    throw UsageError("axis: " + std::to_string(given.axis) + " is not among the " +
                     std::to_string(shape.size()) + " dimensions of shape");
  }
  if (shape.empty()) return std::nullopt;
  IndexAxis axis = {1, shape[given.axis], 1};
  for (std::size_t k = 0; k < shape.size(); ++k) {
    std::uint64_t& side = k < given.axis ? axis.outer : axis.inner;
    if (k != given.axis) side = product(side, shape[k]);
  }
  const std::uint64_t across = product(axis.outer, axis.inner);
  require_same_size("shape", product(across, axis.along), given.index_name, given.index->size);
  require_length(product(across, given.columns), "shape");
  if (given.rows) require_length(product(across, given.rows->size()), "rows");
  require_length(product(given.index->size, given.columns), "columns");
  return across != 1 ? std::optional(axis) : std::nullopt;
}

/// Keeps the positions along the axis that `rows` lists, unless it is null. Values that are shared have a row
/// for each of those positions, and get one for each index.
void pick_along_axis(Binning& binning, IndexAxis axis, const Node& rows, bool is_shared) {
  Node picked = positions_node(Scalar::u64, axis.along);
  if (rows) {
    picked = gather_node(picked, rows, {});
    binning.index = gather_node(binning.index, axis_position_node(picked, axis, true), unchecked);
    binning.axis = {axis.outer, rows->size, axis.inner};
  }
  if (binning.values && (rows || is_shared)) {
    binning.values =
        gather_node(binning.values, axis_position_node(picked, axis, !is_shared), unchecked, binning.columns);
  }
}

std::optional<Value> largest_index(const Queue& queue, const Binning& binning, const WaitList& after) {
  {
    // Misuse is refused before max() launches anything, and under the caller's names.
    Call call(queue, after);
    call.reads(binning.index, binning.index_name);
    if (binning.values) call.reads(binning.values, binning.values_name);
    call.dismiss();
  }
  return max(queue, Access::make<AnyInput>(binning.index), {.after = after}).get();
}

}  // namespace

std::uint64_t bins_to_hold(const std::optional<Value>& largest, int base) {
  if (!largest) return 0;
  const std::uint64_t value = widened(largest->type(), largest->data());
  if (largest->type().is_signed() && static_cast<std::int64_t>(value) < 0) return 0;
  return base == 1 ? value : std::min(value, UINT64_MAX - 1) + 1;
}

Binning make_binning(const BinnedRows& given) {
  const std::string name = given.values_name;
  if (given.columns == 0) throw UsageError("columns: there must be at least 1");
  require_length(given.columns, "columns");
  if (!given.values && given.columns != 1)
    throw UsageError("columns: there are no " + name + " to have columns");
  const std::optional<IndexAxis> axis = axis_of(given);
  const auto has_rows = [&](std::uint64_t count) {
    return given.values->size % given.columns == 0 && given.values->size / given.columns == count;
  };
  const bool is_shared = given.values && !has_rows(given.index->size);
  if (is_shared && !(axis && has_rows(axis->along))) {
    throw UsageError(
        name + ": it has " + std::to_string(given.values->size) + " elements, but " + given.index_name +
        " has " + std::to_string(given.index->size) +
        (axis ? ", with " + std::to_string(axis->along) + " along the axis," : "") +
        (given.columns > 1 ? " and there are " + std::to_string(given.columns) + " columns" : ""));
  }

  const unsigned lanes = given.values ? given.values->type.lanes() : 1;
  Binning binning = {given.index,
                     given.values ? flat_node(given.values) : nullptr,
                     given.columns * lanes,
                     lanes,
                     given.index_name,
                     given.values_name,
                     axis};
  if (given.rows) require_indices(given.rows->type(), 0, "rows");
  const Node rows = given.rows ? node_of(*given.rows) : nullptr;
  if (axis) {
    pick_along_axis(binning, *axis, rows, is_shared);
  } else if (rows) {
    binning.index = gather_node(binning.index, rows, {});
    if (binning.values) binning.values = gather_node(binning.values, rows, unchecked, binning.columns);
  }
  return binning;
}

void require_room(const Queue& queue, std::uint64_t bins, std::uint64_t bin_size, Type type) {
  const std::uint64_t largest = Access::state(queue)->context->facts().max_allocation;
  if (bins <= largest / type.size() / std::max<std::uint64_t>(bin_size, 1)) return;
  throw DeviceError("bins: " + std::string(bins == UINT64_MAX ? "at least " : "") + std::to_string(bins) +
                    " bins of " + type.name() + " do not fit in the memory of " + queue.device().name);
}

std::uint64_t count_bins(const Queue& queue, const Binning& binning, const std::optional<std::uint64_t>& bins,
                         int base, const AnyArray* out, Type type, const WaitList& after) {
  const std::uint64_t bin_size = binning.bin_size();
  if (out != nullptr) {
    const std::uint64_t held = bin_size != 0 ? out->size() / bin_size : bins.value_or(0);
    if (out->size() != held * bin_size) {
      throw UsageError("out: its " + std::to_string(out->size()) + " elements are not whole rows of " +
                       std::to_string(bin_size) + " columns");
    }
    if (bins && *bins != held)
      throw UsageError("bins: " + std::to_string(*bins) + " is not the " + std::to_string(held) +
                       " that out has");
    return held;
  }
  const std::uint64_t count = bins ? *bins : bins_to_hold(largest_index(queue, binning, after), base);
  require_room(queue, count, bin_size, type);
  return count;
}

AnyArray begin_binning(Call& call, const Binning& binning, const AnyArray* out, bool add, Type type,
                       std::uint64_t bins) {
  if (out == nullptr && add)
    throw UsageError("add: there is no output to add to; give one, in C++ to an _into function");
  call.reads(binning.index, binning.index_name);
  if (binning.values) call.reads(binning.values, binning.values_name);
  if (out != nullptr) call.writes(*out, "out", add ? Use::update : Use::overwrite);
  AnyArray result = out != nullptr ? *out : call.new_result(type, bins * binning.bin_size());
  check_ids(call);
  return result;
}

ScatterAdd job_of(const Binning& binning, IndexRange range, OutOfRange out_of_range, const AnyArray& result,
                  bool add) {
  const std::optional<IndexAxis>& axis = binning.axis;
  return {.index = axis ? axis_bin_node(binning.index, range, *axis) : binning.index,
          .range = axis ? IndexRange{axis->outer * range.count * axis->inner, 0} : range,
          .reports = out_of_range == OutOfRange::error,
          .terms = binning.values,
          .columns = binning.columns,
          .result = flat_array(result),
          .add = add,
          .given = {binning.index, range}};
}

}  // namespace cltally::detail
