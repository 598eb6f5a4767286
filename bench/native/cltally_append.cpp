// Appending from a user's kernel: with cltally's header, or with one atomic_inc for each item.
#include <algorithm>
#include <cmath>

#include "own_kernel.hpp"

namespace bench {
namespace {

constexpr const char* by_group = R"(
kernel void append(uint n, const global int* values, int limit, global float* weights, global uint* cells,
                   global cltally_list* list) {
  local cltally_space space;
  const uint i = get_global_id(0);
  const int x = i < n ? values[i] : limit;
  ulong slot;
  if (cltally_append(list, x < limit, &slot, &space)) {
    weights[slot] = x;
    cells[slot] = i;
  }
})";

constexpr const char* by_item = R"(
kernel void append(uint n, const global int* values, int limit, global float* weights, global uint* cells,
                   global uint* counter, uint capacity) {
  const uint i = get_global_id(0);
  const int x = i < n ? values[i] : limit;
  if (x >= limit) return;
  const uint slot = atomic_inc(counter);
  if (slot < capacity) {
    weights[slot] = x;
    cells[slot] = i;
  }
})";

struct Records {
  cltally::Array<float> weights;
  cltally::Array<std::uint32_t> cells;
  /// Waits for the number of records.
  std::function<std::uint64_t()> needed;
};

/// Writes what each item appended.
std::uint64_t read_result(const Records& records, void* out) {
  const std::uint64_t needed = records.needed();
  const std::vector<float> weights = records.weights.slice(0, needed).to_vector();
  const std::vector<std::uint32_t> cells = records.cells.slice(0, needed).to_vector();
  auto* by_cell = static_cast<std::int32_t*>(out);
  const std::uint64_t items = records.cells.size();
  std::fill_n(by_cell, items, not_appended);
  for (std::uint64_t slot = 0; slot < needed; ++slot) {
    if (cells[slot] >= items || by_cell[cells[slot]] != not_appended || !(std::abs(weights[slot]) <= 1000)) {
      throw std::runtime_error("record " + std::to_string(slot) + " is damaged or repeated");
    }
    by_cell[cells[slot]] = static_cast<std::int32_t>(weights[slot]);
  }
  return items;
}

}  // namespace

std::unique_ptr<Trial> prepare_append(const Queue& queue, const Task& task) {
  if (!task.is("append")) return nullptr;
  const AnyArray values = upload_values(queue, task);
  const cltally::Array<float> weights(queue, task.size);
  const cltally::Array<std::uint32_t> cells(queue, task.size);
  const std::int32_t limit = task.append_below();
  const auto launch = [=](const OwnKernel& kernel, auto... list) {
    kernel.launch(values.size(), values.native(), limit, weights.native(), cells.native(), list...);
  };

  if (std::string_view(task.method) == "atomic_inc") {
    const OwnKernel kernel(queue, by_item, "append");
    const cltally::Array<std::uint32_t> counter(queue, 1);
    return trial(queue, {weights, cells}, [=] {
      const cl_uint zero = 0;
      check(clEnqueueFillBuffer(queue.native(), counter.native(), &zero, sizeof zero, 0, sizeof zero, 0,
                                nullptr, nullptr),
            "clEnqueueFillBuffer");
      launch(kernel, counter.native(), static_cast<cl_uint>(cells.size()));
      return Records{weights, cells, [=] { return counter.to_vector().front(); }};
    });
  }
  const OwnKernel kernel(queue, cltally::with_kernel_header(queue, by_group), "append");
  const auto list = std::make_shared<cltally::AppendList>(queue, std::vector<AnyArray>{weights, cells});
  return trial(queue, {weights, cells}, [=] {
    const cltally::Selection appended = list->run([&] { launch(kernel, list->counter()); });
    return Records{weights, cells, [=] { return appended.needed(); }};
  });
}

}  // namespace bench
