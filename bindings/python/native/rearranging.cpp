// Select and its relatives, and sorting.
#include "bindings.hpp"
#include "cltally/expand.hpp"
#include "cltally/partition.hpp"
#include "cltally/runs.hpp"
#include "cltally/sort.hpp"

namespace cltally::python {
namespace {

using ColumnRows = std::vector<std::tuple<MaybeInput, MaybeArray>>;

/// A struct for each tuple of its fields.
template <class Struct, class Row>
std::vector<Struct> structs_of(const std::vector<Row>& rows) {
  std::vector<Struct> structs;
  structs.reserve(rows.size());
  for (const Row& row : rows) {
    structs.push_back(std::apply([](const auto&... fields) { return Struct{fields...}; }, row));
  }
  return structs;
}

void bind_select(nb::module_& module) {
  nb::class_<Selection>(module, "Selection")
      .def("needed", &Selection::needed, WithoutGil())
      .def_prop_ro("capacity", &Selection::capacity)
      .def_prop_ro("event", &Selection::event, nb::rv_policy::copy)
      .def(
          "kept", [](const Selection& selection, std::size_t column) { return selection.kept(column); },
          WithoutGil())
      .def("input", [](const Selection& selection, std::size_t column) { return selection.input(column); });
  module.def(
      "select",
      [](const Queue& queue, const AnyInput& values, const Expression& where, const ColumnRows& columns,
         MaybeSize capacity, const WaitList& after) {
        return select(queue, values, where, {structs_of<Column>(columns), capacity, after});
      },
      WithoutGil());
  module.def(
      "select_positions",
      [](const Queue& queue, const AnyInput& values, const Expression& where, const MaybeArray& into,
         const MaybeType& type, MaybeSize capacity, const WaitList& after) {
        return select_positions(queue, values, where, {into, type, capacity, after});
      },
      WithoutGil());
  module.def(
      "argmax_and_select",
      [](const Queue& queue, const AnyInput& values, Type key_type, const Expression& key,
         const Expression& where, const ColumnRows& columns, MaybeSize capacity, const WaitList& after) {
        auto both = argmax_and_select(queue, values, key_type, key, where,
                                      {structs_of<Column>(columns), capacity, after});
        return std::tuple(std::move(both.highest), std::move(both.selection));
      },
      WithoutGil());
  module.def(
      "partition",
      [](const Queue& queue, const AnyInput& values, const Expression& where,
         const std::vector<std::tuple<MaybeInput, MaybeArray, MaybeArray>>& columns, const WaitList& after) {
        auto sides = partition(queue, values, where, {structs_of<PartitionColumn>(columns), after});
        return std::tuple(std::move(sides.matching), std::move(sides.rest));
      },
      WithoutGil());
  module.def(
      "expand",
      [](const Queue& queue, const AnyInput& values, const Expression& count,
         const std::vector<std::tuple<Type, Expression, MaybeArray>>& columns, MaybeSize capacity,
         const WaitList& after) {
        return expand(queue, values, count, structs_of<RecordColumn>(columns), {capacity, after});
      },
      WithoutGil());
}

void bind_runs(nb::module_& module) {
  module.def(
      "unique",
      [](const Queue& queue, const AnyInput& values, const ColumnRows& columns, MaybeSize capacity,
         const WaitList& after) {
        return unique(queue, values, {structs_of<Column>(columns), capacity, after});
      },
      WithoutGil());
  module.def(
      "run_length_encode",
      [](const Queue& queue, const AnyInput& values, const MaybeArray& values_into,
         const MaybeArray& lengths_into, const MaybeType& type, MaybeSize capacity, const WaitList& after) {
        return run_length_encode(queue, values, {values_into, lengths_into, type, capacity, after});
      },
      WithoutGil());
}

void bind_sort(nb::module_& module) {
  module.def(
      "sort",
      [](const Queue& queue, const AnyInput& keys, const MaybeArray& out, Flag descending,
         const WaitList& after) {
        const SortOptions options = {descending, after};
        return out ? sort_into(queue, keys, *out, options) : sort(queue, keys, options);
      },
      WithoutGil());
  module.def(
      "sort_by_key",
      [](const Queue& queue, const AnyInput& keys, const AnyInput& values, const MaybeArray& keys_out,
         const MaybeArray& values_out, Flag descending, const WaitList& after) {
        const SortOptions options = {descending, after};
        auto sorted = keys_out && values_out
                          ? sort_by_key_into(queue, keys, values, *keys_out, *values_out, options)
                          : sort_by_key(queue, keys, values, options);
        return std::tuple(std::move(sorted.keys), std::move(sorted.values));
      },
      WithoutGil());
}

}  // namespace

void bind_rearranging(nb::module_& module) {
  bind_select(module);
  bind_runs(module);
  bind_sort(module);
}

}  // namespace cltally::python
