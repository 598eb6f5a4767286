// Types, stored arrays and computed ones.
#include "arguments.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

cltally_status cltally_type_struct(const char* name, const char* definition, size_t size,
                                   const cltally_field* fields, size_t field_count, cltally_type* type) {
  return answer(type, "type", [&] {
    std::vector<Field> members;
    for (const cltally_field& field : list_of(fields, field_count, "fields")) {
      members.emplace_back(text_of(field.name, "a field's name"), type_from(field.type, "a field's type"),
                           field.offset, field.length);
    }
    return code_of(
        Type::structure(text_of(name, "name"), text_of(definition, "definition"), size, std::move(members)));
  });
}

cltally_status cltally_type_size(cltally_type type, size_t* bytes) {
  return answer(bytes, "bytes", [&] { return type_from(type).size(); });
}

cltally_status cltally_total_type(cltally_type terms, cltally_type* total) {
  return answer(total, "total", [&] { return code_of(total_type(type_from(terms, "terms"))); });
}

cltally_status cltally_array_create(const cltally_queue* queue, cltally_type type, uint64_t size,
                                    cltally_array** array) {
  return give(array, "array", [&] { return AnyArray(queue_of(queue), type_from(type), size); });
}

cltally_status cltally_array_wrap(const cltally_queue* queue, cltally_type type, cl_mem buffer, uint64_t size,
                                  uint64_t offset, cltally_array** array) {
  return give(array, "array",
              [&] { return AnyArray(queue_of(queue), type_from(type), buffer, size, offset); });
}

cltally_status cltally_array_copy(const cltally_queue* queue, cltally_type type, const void* data,
                                  uint64_t size, cltally_array** array) {
  return give(array, "array", [&] { return AnyArray::copy(queue_of(queue), type_from(type), data, size); });
}

cltally_status cltally_array_borrow(const cltally_queue* queue, cltally_type type, const void* data,
                                    uint64_t size, cltally_array** array) {
  return give(array, "array", [&] { return AnyArray::borrow(queue_of(queue), type_from(type), data, size); });
}

cltally_status cltally_array_slice(const cltally_array* array, uint64_t first, uint64_t size,
                                   cltally_array** slice) {
  return give(slice, "slice", [&] { return stored(array, "array").slice(first, size); });
}

void cltally_array_release(cltally_array* array) { delete array; }

cltally_status cltally_array_type(const cltally_array* array, cltally_type* type) {
  return answer(type, "type", [&] { return code_of(input_of(array, "array").type()); });
}

cltally_status cltally_array_size(const cltally_array* array, uint64_t* size) {
  return answer(size, "size", [&] { return input_of(array, "array").size(); });
}

cltally_status cltally_array_buffer(const cltally_array* array, cl_mem* buffer, uint64_t* offset) {
  return answer(buffer, "buffer", [&] {
    const AnyArray& view = stored(array, "array");
    required(offset, "offset") = view.offset();
    return view.native();
  });
}

cltally_status cltally_array_event(const cltally_array* array, cl_event* event) {
  return answer(event, "event", [&] { return stored(array, "array").event().native(); });
}

cltally_status cltally_array_wait(const cltally_array* array) {
  return guarded([&] { stored(array, "array").wait(); });
}

cltally_status cltally_array_read(const cltally_array* array, void* destination, size_t bytes) {
  return guarded([&] {
    const AnyArray& view = stored(array, "array");
    require_room(bytes, view.type(), view.size());
    view.read(destination);
  });
}

cltally_status cltally_gather(const cltally_array* values, const cltally_array* ids,
                              const cltally_gather_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return gather(stored(values, "values"), input_of(ids, "ids"),
                  {.base = given.base, .out_of_range = out_of_range_of(given.out_of_range)});
  });
}

cltally_status cltally_transform(const cltally_array* input, cltally_type type,
                                 const cltally_expression* expression, cltally_array** result) {
  return give(result, "result", [&] {
    return transform(input_of(input, "input"), type_from(type), expression_of(expression, "expression"));
  });
}

cltally_status cltally_generate(uint64_t size, cltally_type type, const cltally_expression* expression,
                                cltally_array** result) {
  return give(result, "result",
              [&] { return generate(size, type_from(type), expression_of(expression, "expression")); });
}

cltally_status cltally_zip(const cltally_named_input* inputs, size_t input_count, cltally_type type,
                           const cltally_expression* expression, cltally_array** result) {
  return give(result, "result", [&] {
    std::vector<NamedInput> named;
    for (const cltally_named_input& each : list_of(inputs, input_count, "inputs")) {
      named.push_back({text_of(each.name, "an input's name"), input_of(each.input, each.name)});
    }
    return zip(named, type_from(type), expression_of(expression, "expression"));
  });
}

cltally_status cltally_filter(const cltally_array* input, const cltally_expression* where,
                              cltally_array** result) {
  return give(result, "result",
              [&] { return filter(input_of(input, "input"), expression_of(where, "where")); });
}

cltally_status cltally_only_where(const cltally_array* input, const cltally_array* condition,
                                  cltally_array** result) {
  return give(result, "result",
              [&] { return only_where(input_of(input, "input"), input_of(condition, "condition")); });
}

cltally_status cltally_skip_nan(const cltally_array* input, cltally_array** result) {
  return give(result, "result", [&] { return skip_nan(input_of(input, "input")); });
}

cltally_status cltally_take(const cltally_array* input, const cltally_array* count, cltally_array** result) {
  return give(result, "result", [&] { return take(input_of(input, "input"), stored(count, "count")); });
}

cltally_status cltally_view(const cltally_array* input, const cltally_layout* layout,
                            cltally_array** result) {
  return give(result, "result",
              [&] { return view(input_of(input, "input"), layout_from(required(layout, "layout"))); });
}
