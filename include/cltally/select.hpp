#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cltally/extreme.hpp"

namespace cltally {

/// One of the parallel arrays that a selection fills.
struct Column {
  /// What to keep at each matching position; by default the tested element.
  std::optional<AnyInput> from{};
  /// Where it goes; by default a new array. It may not overlap anything else in the call.
  std::optional<AnyArray> into{};
};

struct SelectOptions {
  /// None means one default column.
  std::vector<Column> columns{};
  /// The most matches to write; by default the size of the shortest `into`, or else of the input.
  std::optional<std::uint64_t> capacity{};
  WaitList after{};
};

/// The matches, in input order. needed(), count() and kept() wait for the device.
class Selection {
 public:
  /// How many elements matched, whether or not they fit.
  [[nodiscard]] std::uint64_t needed() const;
  /// How many were written: needed(), or the capacity if that is less.
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::uint64_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] const Event& event() const noexcept { return needed_.event(); }

  /// The count() elements written to a column.
  [[nodiscard]] AnyArray kept(std::size_t column = 0) const;

  template <Element T>
  [[nodiscard]] Array<T> kept(std::size_t column = 0) const {
    return Array<T>(kept(column));
  }

  /// The same elements for a further call, without waiting: beyond count() the column is absent.
  [[nodiscard]] AnyInput input(std::size_t column = 0) const;

  template <Element T>
  [[nodiscard]] Input<T> input(std::size_t column = 0) const {
    return Input<T>(input(column));
  }

 private:
  friend struct detail::Access;
  Selection(std::vector<AnyArray> columns, AnyArray needed, std::uint64_t capacity)
      : columns_(std::move(columns)), needed_(std::move(needed)), capacity_(capacity) {}

  [[nodiscard]] const AnyArray& whole(std::size_t column) const;

  std::vector<AnyArray> columns_;
  AnyArray needed_;
  std::uint64_t capacity_;
};

/// Keeps the positions at which `where` is true.
Selection select(const Queue& queue, const AnyInput& values, const Expression& where,
                 const SelectOptions& options = {});

struct SelectPositionsOptions {
  /// Where the positions go; by default a new array.
  std::optional<AnyArray> into{};
  /// An integer type that can hold every position. By default that of `into`, or else `uint64_t`.
  std::optional<Type> type{};
  /// The most positions to write; by default the size of `into`, or else of the input.
  std::optional<std::uint64_t> capacity{};
  WaitList after{};
};

/// The positions at which `where` is true, counted from 0.
Selection select_positions(const Queue& queue, const AnyInput& values, const Expression& where,
                           const SelectPositionsOptions& options = {});

template <class Key>
struct ArgmaxAndSelection {
  /// Over all elements, matching or not.
  FutureExtremum<Key> highest;
  Selection selection;
};

/// argmax by `key` and select by `where`, reading each element once.
ArgmaxAndSelection<Value> argmax_and_select(const Queue& queue, const AnyInput& values, Type key_type,
                                            const Expression& key, const Expression& where,
                                            const SelectOptions& options = {});

template <Number Key>
ArgmaxAndSelection<Key> argmax_and_select(const Queue& queue, const AnyInput& values, const Expression& key,
                                          const Expression& where, const SelectOptions& options = {}) {
  auto both = argmax_and_select(queue, values, type_of<Key>(), key, where, options);
  return {detail::typed<Key>(std::move(both.highest)), std::move(both.selection)};
}

}  // namespace cltally
