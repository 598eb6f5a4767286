#include "ops/binning.hpp"

#include <algorithm>

#include "cltally/extreme.hpp"
#include "core/types.hpp"
#include "ops/work.hpp"

namespace cltally::detail {
namespace {

constexpr std::uint64_t max_columns = 1U << 20U;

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
  if (given.columns == 0 || given.columns > max_columns) {
    throw UsageError("columns: " + std::to_string(given.columns) + " is not from 1 to " +
                     std::to_string(max_columns));
  }
  if (!given.values && given.columns != 1)
    throw UsageError("columns: there are no " + name + " to have columns");
  if (given.values &&
      (given.values->size % given.columns != 0 || given.values->size / given.columns != given.index->size)) {
    throw UsageError(
        name + ": it has " + std::to_string(given.values->size) + " elements, but " + given.index_name +
        " has " + std::to_string(given.index->size) +
        (given.columns > 1 ? " and there are " + std::to_string(given.columns) + " columns" : ""));
  }

  const unsigned lanes = given.values ? given.values->type.lanes() : 1;
  Binning binning = {given.index,           given.values ? flat_node(given.values) : nullptr,
                     given.columns * lanes, lanes,
                     given.index_name,      given.values_name};
  if (given.rows) {
    require_indices(given.rows->type(), 0, "rows");
    const Node rows = node_of(*given.rows);
    binning.index = gather_node(binning.index, rows, {});
    if (binning.values)
      binning.values = gather_node(binning.values, rows, {.out_of_range = OutOfRange::drop}, binning.columns);
  }
  return binning;
}

std::uint64_t count_bins(const Queue& queue, const Binning& binning, const std::optional<std::uint64_t>& bins,
                         int base, const AnyArray* out, Type type, const WaitList& after) {
  const std::uint64_t row_size = binning.columns / binning.lanes;
  if (out != nullptr) {
    const std::uint64_t held = out->size() / row_size;
    if (out->size() % row_size != 0) {
      throw UsageError("out: its " + std::to_string(out->size()) + " elements are not whole rows of " +
                       std::to_string(row_size) + " columns");
    }
    if (bins && *bins != held)
      throw UsageError("bins: " + std::to_string(*bins) + " is not the " + std::to_string(held) +
                       " that out has");
    return held;
  }
  const std::uint64_t count = bins ? *bins : bins_to_hold(largest_index(queue, binning, after), base);
  if (count > Access::state(queue)->context->facts().max_allocation / type.size() / row_size) {
    throw DeviceError("bins: " + std::string(!bins && count == UINT64_MAX ? "at least " : "") +
                      std::to_string(count) + " bins of " + type.name() + " do not fit in the memory of " +
                      queue.device().name);
  }
  return count;
}

AnyArray begin_binning(Call& call, const Binning& binning, const AnyArray* out, bool add, Type type,
                       std::uint64_t bins) {
  if (out == nullptr && add)
    throw UsageError("add: there is no output to add to; use the function that takes one");
  call.reads(binning.index, binning.index_name);
  if (binning.values) call.reads(binning.values, binning.values_name);
  if (out != nullptr) call.writes(*out, "out", add ? Use::update : Use::overwrite);
  AnyArray result = out != nullptr ? *out : call.new_result(type, bins * (binning.columns / binning.lanes));
  check_ids(call);
  return result;
}

Tally tally_of(const Binning& binning, IndexRange range, OutOfRange out_of_range, const AnyArray& result,
               bool add) {
  return {.index = binning.index,
          .range = range,
          .reports = out_of_range == OutOfRange::error,
          .terms = binning.values,
          .columns = binning.columns,
          .result = flat_array(result),
          .add = add};
}

}  // namespace cltally::detail
