// Your kernel appends pairs to your two buffers. It writes nothing past their end, and you learn how much
// room it needed.
#include <algorithm>
#include <cltally/append.hpp>
#include <cltally/kernel_header.hpp>

#include "existing_program.hpp"
#include "run_example.hpp"

namespace {

constexpr std::size_t rays = 4032;
constexpr std::size_t capacity = 768;
constexpr cl_uint untouched = 0xdeadbeef;

constexpr const char* source = R"(
#include <cltally.cl>

kernel void trace(global float* weights, global uint* cells, global cltally_list* list) {
  local cltally_space space;
  const uint ray = get_global_id(0);
  ulong slot;
  // Every work-item of the group must make this call. One with nothing to append passes false.
  if (cltally_append(list, true, &slot, &space)) {
    weights[slot] = 0.5f * ray;
    cells[slot] = ray;
  }
})";

bool append_to_own_buffers() {
  ExistingProgram program;
  // The buffers are longer than the list is told, only to show that it stays within its capacity.
  cl_mem weight_buffer = program.buffer(std::vector<float>(rays, -1));
  cl_mem cell_buffer = program.buffer(std::vector<cl_uint>(rays, untouched));

  const cltally::Queue queue(program.queue());
  cl_kernel trace = program.build(cltally::with_kernel_header(queue, source), "trace");
  cltally::AppendList list(queue, {cltally::Array<float>(queue, weight_buffer, capacity),
                                   cltally::Array<cl_uint>(queue, cell_buffer, capacity)});
  const cltally::Selection pairs =
      list.run([&] { program.launch(trace, rays, 64, weight_buffer, cell_buffer, list.counter()); });
  std::printf("kept %llu pairs of %llu\n", static_cast<unsigned long long>(pairs.count()),
              static_cast<unsigned long long>(pairs.needed()));

  const auto weights = program.read<float>(weight_buffer, rays);
  auto cells = program.read<cl_uint>(cell_buffer, rays);
  for (std::size_t slot = 0; slot < rays; ++slot) {
    const bool is_pair = cells[slot] < rays && weights[slot] == 0.5F * static_cast<float>(cells[slot]);
    const bool is_untouched = cells[slot] == untouched && weights[slot] == -1;
    if (!(slot < capacity ? is_pair : is_untouched)) return false;
  }
  cells.resize(capacity);
  std::ranges::sort(cells);
  return std::ranges::adjacent_find(cells) == cells.end() && pairs.count() == capacity &&
         pairs.needed() == rays;
}

}  // namespace

int main() { return run_example(append_to_own_buffers); }
