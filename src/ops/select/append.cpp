#include "cltally/append.hpp"

#include <algorithm>

#include "ops/select/selecting.hpp"
#include "ops/user_kernels.hpp"

namespace cltally {
namespace {

using namespace detail;

/// The words of cltally_list in kernels/header/counters.cl.
constexpr std::uint64_t counter_words = 3;

void require_countable(const Queue& queue, std::uint64_t capacity) {
  // See cltally_take_ in kernels/header/append.cl.
  constexpr std::uint64_t max_narrow_capacity = std::uint64_t{1} << 31U;
  if (capacity > max_narrow_capacity && !Access::state(queue)->context->facts().int64_atomics) {
    throw UsageError("capacity: a device without 64-bit atomics can append at most 2^31 records");
  }
}

std::vector<AnyArray> new_columns(const Queue& queue, const std::vector<Type>& types,
                                  std::uint64_t capacity) {
  require_countable(queue, capacity);
  std::vector<AnyArray> columns;
  columns.reserve(types.size());
  for (const Type type : types) columns.emplace_back(queue, type, capacity);
  return columns;
}

std::uint64_t shortest(const std::vector<AnyArray>& columns) {
  if (columns.empty()) throw UsageError("columns: there are none");
  return std::ranges::min(columns, {}, &AnyArray::size).size();
}

Program list_program(Call& call, const std::vector<AnyArray>& columns, const AnyArray& counter) {
  for (const AnyArray& column : columns) call.writes(column, "columns");
  call.writes(counter, "counter");
  return Program(Shape{}).output("record", {counter}).file("select/append_list.cl");
}

Event empty_list(const Queue& queue, const std::vector<AnyArray>& columns, const AnyArray& counter,
                 std::uint64_t capacity, const WaitList& after) {
  Call call(queue, after);
  const Program program = list_program(call, columns, counter);
  order_with_user(queue);
  call.launch(program, "reset_list", 1, capacity);
  order_with_user(queue);
  return call.finish(counter).event();
}

}  // namespace

AppendList::AppendList(const Queue& queue, const std::vector<Type>& types, std::uint64_t capacity)
    : queue_(queue),
      columns_(new_columns(queue, types, capacity)),
      capacity_(capacity),
      counter_(queue, Scalar::u64, counter_words) {
  reset();
}

AppendList::AppendList(const Queue& queue, std::vector<AnyArray> columns)
    : queue_(queue),
      columns_(std::move(columns)),
      capacity_(shortest(columns_)),
      counter_(queue, Scalar::u64, counter_words) {
  require_countable(queue, capacity_);
  reset();
}

const AnyArray& AppendList::column(std::size_t column) const { return column_at(columns_, column); }

Event AppendList::reset(const WaitList& after) {
  return empty_list(queue_, columns_, counter_, capacity_, after);
}

Event AppendList::reserve(std::uint64_t capacity, const WaitList& after) {
  if (capacity <= capacity_) return reset(after);
  std::vector<Type> types;
  types.reserve(columns_.size());
  for (const AnyArray& column : columns_) types.push_back(column.type());
  std::vector<AnyArray> larger = new_columns(queue_, types, capacity);
  // If this fails midway the counter may hold either capacity, and the larger arrays are safe with both.
  columns_.swap(larger);
  capacity_ = capacity;
  return reset(after);
}

Selection AppendList::result(const WaitList& after) const {
  Call call(queue_, after);
  const Program program = list_program(call, columns_, counter_);
  const AnyArray needed = call.new_result(Scalar::u64, 1);
  order_with_user(queue_);
  call.launch(program, "read_list", 1, Access::memory(needed));
  order_with_user(queue_);
  std::vector<AnyArray> columns;
  columns.reserve(columns_.size());
  for (const AnyArray& column : columns_) columns.push_back(call.finish(column));
  return Access::make<Selection>(std::move(columns), call.finish(needed), capacity_);
}

Selection AppendList::run(const std::function<void()>& launch, const AppendOptions& options) {
  if (!launch) throw UsageError("launch: it is empty");
  reset(options.after);
  for (bool has_grown = false;; has_grown = true) {
    launch();
    Selection appended = result();
    const std::uint64_t limit = options.max_capacity.value_or(UINT64_MAX);
    if (!options.grow || capacity_ >= limit) return appended;
    const std::uint64_t needed = appended.needed();
    if (needed <= capacity_) return appended;
    // Kernels that want more each time they run are caught up with, or run out of memory, in a few rounds.
    reserve(std::min(has_grown ? std::max(needed, 2 * capacity_) : needed, limit));
  }
}

}  // namespace cltally
