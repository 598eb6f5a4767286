#include "arguments.hpp"
#include "cltally/expand.hpp"
#include "cltally/partition.hpp"
#include "cltally/runs.hpp"
#include "cltally/sort.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

namespace {

const Selection& selection_of(const cltally_selection* selection) {
  return required(selection, "selection").held;
}

SelectOptions select_options(const cltally_select_options* options) {
  const auto given = options_of(options);
  SelectOptions ours{.capacity = optional_count(given.capacity, given.has_capacity),
                     .after = wait_list_of(given.after)};
  for (const cltally_column& column : list_of(given.columns, given.column_count, "columns")) {
    ours.columns.push_back(
        {.from = optional_input(column.from), .into = optional_stored(column.into, "into")});
  }
  return ours;
}

SortOptions sort_options(const cltally_sort_options& given) {
  return {.descending = given.descending != 0, .after = wait_list_of(given.after)};
}

}  // namespace

cltally_status cltally_selection_needed(const cltally_selection* selection, uint64_t* needed) {
  return answer(needed, "needed", [&] { return selection_of(selection).needed(); });
}

cltally_status cltally_selection_count(const cltally_selection* selection, uint64_t* count) {
  return answer(count, "count", [&] { return selection_of(selection).count(); });
}

cltally_status cltally_selection_capacity(const cltally_selection* selection, uint64_t* capacity) {
  return answer(capacity, "capacity", [&] { return selection_of(selection).capacity(); });
}

cltally_status cltally_selection_kept(const cltally_selection* selection, size_t column,
                                      cltally_array** result) {
  return give(result, "result", [&] { return selection_of(selection).kept(column); });
}

cltally_status cltally_selection_input(const cltally_selection* selection, size_t column,
                                       cltally_array** result) {
  return give(result, "result", [&] { return selection_of(selection).input(column); });
}

cltally_status cltally_selection_event(const cltally_selection* selection, cl_event* event) {
  return answer(event, "event", [&] { return selection_of(selection).event().native(); });
}

void cltally_selection_release(cltally_selection* selection) { delete selection; }

cltally_status cltally_select(const cltally_queue* queue, const cltally_array* values,
                              const cltally_expression* where, const cltally_select_options* options,
                              cltally_selection** result) {
  return give(result, "result", [&] {
    return select(queue_of(queue), input_of(values, "values"), expression_of(where, "where"),
                  select_options(options));
  });
}

cltally_status cltally_argmax_and_select(const cltally_queue* queue, const cltally_array* values,
                                         cltally_type key_type, const cltally_expression* key,
                                         const cltally_expression* where,
                                         const cltally_select_options* options, cltally_future** highest,
                                         cltally_selection** selection) {
  return give_both(highest, "highest", selection, "selection", [&] {
    return argmax_and_select(queue_of(queue), input_of(values, "values"), type_from(key_type, "key_type"),
                             expression_of(key, "key"), expression_of(where, "where"),
                             select_options(options));
  });
}

cltally_status cltally_unique(const cltally_queue* queue, const cltally_array* values,
                              const cltally_select_options* options, cltally_selection** result) {
  return give(result, "result",
              [&] { return unique(queue_of(queue), input_of(values, "values"), select_options(options)); });
}

cltally_status cltally_select_positions(const cltally_queue* queue, const cltally_array* values,
                                        const cltally_expression* where,
                                        const cltally_select_positions_options* options,
                                        cltally_selection** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return select_positions(queue_of(queue), input_of(values, "values"), expression_of(where, "where"),
                            {.into = optional_stored(given.into, "into"),
                             .type = optional_type(given.type),
                             .capacity = optional_count(given.capacity, given.has_capacity),
                             .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_partition(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_expression* where, const cltally_partition_options* options,
                                 cltally_selection** matching, cltally_selection** rest) {
  return give_both(matching, "matching", rest, "rest", [&] {
    const auto given = options_of(options);
    PartitionOptions ours{.after = wait_list_of(given.after)};
    for (const cltally_partition_column& column : list_of(given.columns, given.column_count, "columns")) {
      ours.columns.push_back({.from = optional_input(column.from),
                              .matching = optional_stored(column.matching, "matching"),
                              .rest = optional_stored(column.rest, "rest")});
    }
    return partition(queue_of(queue), input_of(values, "values"), expression_of(where, "where"), ours);
  });
}

cltally_status cltally_run_length_encode(const cltally_queue* queue, const cltally_array* values,
                                         const cltally_run_length_options* options,
                                         cltally_selection** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return run_length_encode(queue_of(queue), input_of(values, "values"),
                             {.values_into = optional_stored(given.values_into, "values_into"),
                              .lengths_into = optional_stored(given.lengths_into, "lengths_into"),
                              .type = optional_type(given.type),
                              .capacity = optional_count(given.capacity, given.has_capacity),
                              .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_expand(const cltally_queue* queue, const cltally_array* values,
                              const cltally_expression* count, const cltally_record_column* columns,
                              size_t column_count, const cltally_expand_options* options,
                              cltally_selection** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    std::vector<RecordColumn> all;
    for (const cltally_record_column& column : list_of(columns, column_count, "columns")) {
      all.push_back({.type = type_from(column.type),
                     .value = expression_of(&column.value, "value"),
                     .into = optional_stored(column.into, "into")});
    }
    return expand(
        queue_of(queue), input_of(values, "values"), expression_of(count, "count"), all,
        {.capacity = optional_count(given.capacity, given.has_capacity), .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_sort(const cltally_queue* queue, const cltally_array* keys,
                            const cltally_sort_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    if (given.values_into != nullptr) refuse("values_into", "only a sort by key has values");
    const AnyInput input = input_of(keys, "keys");
    return given.keys_into != nullptr
               ? sort_into(queue_of(queue), input, stored(given.keys_into, "keys_into"), sort_options(given))
               : sort(queue_of(queue), input, sort_options(given));
  });
}

cltally_status cltally_sort_by_key(const cltally_queue* queue, const cltally_array* keys,
                                   const cltally_array* values, const cltally_sort_options* options,
                                   cltally_array** sorted_keys, cltally_array** sorted_values) {
  return give_both(sorted_keys, "sorted_keys", sorted_values, "sorted_values", [&] {
    const auto given = options_of(options);
    const AnyInput order = input_of(keys, "keys");
    const AnyInput moved = input_of(values, "values");
    if (given.keys_into == nullptr && given.values_into == nullptr) {
      return sort_by_key(queue_of(queue), order, moved, sort_options(given));
    }
    return sort_by_key_into(queue_of(queue), order, moved, stored(given.keys_into, "keys_into"),
                            stored(given.values_into, "values_into"), sort_options(given));
  });
}
