#include "arguments.hpp"
#include "backend/opencl/handle.hpp"
#include "cltally/append.hpp"
#include "cltally/exact_bins.hpp"
#include "cltally/kernel_header.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

struct cltally_append_list {
  AppendList held;
};

struct cltally_exact_bins {
  ExactBins held;
};

namespace {

template <class Make>
cltally_status give_text(char** text, const Make& make) {
  if (text != nullptr) *text = nullptr;
  return answer(text, "text", [&] {
    const std::string made = make();
    return static_cast<char*>(std::memcpy(new char[made.size() + 1], made.c_str(), made.size() + 1));
  });
}

template <class Enqueue>
cltally_status give_event(cl_event* event, const Enqueue& enqueue) noexcept {
  if (event != nullptr) *event = nullptr;
  return guarded([&] {
    const Event done = enqueue();
    if (event == nullptr) return;
    cl_event native = done.native();
    if (native != nullptr) detail::check(clRetainEvent(native), "clRetainEvent");
    *event = native;
  });
}

WaitList awaited(const cltally_wait_options* options) { return wait_list_of(options_of(options).after); }

}  // namespace

cltally_status cltally_kernel_header(const cltally_queue* queue, char** text) {
  return give_text(text, [&] { return kernel_header(queue_of(queue)); });
}

cltally_status cltally_with_kernel_header(const cltally_queue* queue, const char* source, char** text) {
  return give_text(text, [&] { return with_kernel_header(queue_of(queue), text_of(source, "source")); });
}

void cltally_text_release(char* text) { delete[] text; }

cltally_status cltally_append_list_create(const cltally_queue* queue, const cltally_type* types,
                                          size_t type_count, uint64_t capacity, cltally_append_list** list) {
  return give(list, "list", [&] {
    std::vector<Type> all;
    for (const cltally_type type : list_of(types, type_count, "types"))
      all.push_back(type_from(type, "types"));
    return AppendList(queue_of(queue), all, capacity);
  });
}

cltally_status cltally_append_list_wrap(const cltally_queue* queue, cltally_array* const* columns,
                                        size_t column_count, cltally_append_list** list) {
  return give(list, "list", [&] {
    std::vector<AnyArray> all;
    for (const cltally_array* column : list_of(columns, column_count, "columns")) {
      all.push_back(stored(column, "columns"));
    }
    return AppendList(queue_of(queue), std::move(all));
  });
}

void cltally_append_list_release(cltally_append_list* list) { delete list; }

cltally_status cltally_append_list_counter(const cltally_append_list* list, cl_mem* counter) {
  return answer(counter, "counter", [&] { return required(list, "list").held.counter(); });
}

cltally_status cltally_append_list_capacity(const cltally_append_list* list, uint64_t* capacity) {
  return answer(capacity, "capacity", [&] { return required(list, "list").held.capacity(); });
}

cltally_status cltally_append_list_column(const cltally_append_list* list, size_t column,
                                          cltally_array** array) {
  return give(array, "array", [&] { return required(list, "list").held.column(column); });
}

cltally_status cltally_append_list_run(cltally_append_list* list, cltally_launch launch, void* context,
                                       const cltally_append_options* options, cltally_selection** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    required(launch, "launch");
    return required(list, "list")
        .held.run([&] { require_success(launch(list, context), "launch"); },
                  {.grow = given.grow != 0,
                   .max_capacity = optional_count(given.max_capacity, given.has_max_capacity),
                   .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_append_list_reset(cltally_append_list* list, uint64_t capacity,
                                         const cltally_wait_options* options, cl_event* event) {
  return give_event(event, [&] { return required(list, "list").held.reserve(capacity, awaited(options)); });
}

cltally_status cltally_append_list_result(const cltally_append_list* list,
                                          const cltally_wait_options* options, cltally_selection** result) {
  return give(result, "result", [&] { return required(list, "list").held.result(awaited(options)); });
}

cltally_status cltally_exact_bins_create(const cltally_queue* queue, uint64_t size, cltally_type terms,
                                         cltally_exact_bins** bins) {
  return give(bins, "bins", [&] { return ExactBins(queue_of(queue), size, type_from(terms, "terms")); });
}

void cltally_exact_bins_release(cltally_exact_bins* bins) { delete bins; }

cltally_status cltally_exact_bins_native(const cltally_exact_bins* bins, cl_mem* native) {
  return answer(native, "native", [&] { return required(bins, "bins").held.native(); });
}

cltally_status cltally_exact_bins_clear(const cltally_exact_bins* bins, const cltally_wait_options* options,
                                        cl_event* event) {
  return give_event(event, [&] { return required(bins, "bins").held.clear(awaited(options)); });
}

cltally_status cltally_exact_bins_round(const cltally_exact_bins* bins, const cltally_round_options* options,
                                        cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const RoundOptions ours{.type = optional_type(given.type),
                            .out_of_range = out_of_range_of(given.out_of_range),
                            .add = given.add != 0,
                            .after = wait_list_of(given.after)};
    const ExactBins& held = required(bins, "bins").held;
    return given.into != nullptr ? held.round_into(stored(given.into, "into"), ours) : held.round(ours);
  });
}
