#include "ops/work.hpp"

#include <algorithm>

#include "core/fault.hpp"
#include "core/support.hpp"

namespace cltally::detail {

Shape shape_for(const Call& call, const KernelTuning& kernel, std::size_t widest, LocalNeed need) {
  // A work-item has one bit of a word for each item, and OpenCL's widest vector has 16 lanes.
  constexpr std::uint64_t max_items = 32;
  const std::uint64_t max_packet = call.path() == Path::cpu ? max_items : 16;
  const std::uint64_t packet_bytes = call.tuning().packet_bytes;
  const std::uint64_t packet = std::clamp<std::uint64_t>(packet_bytes / widest, 1, max_packet);
  const std::uint64_t rows = kernel.rows * packet_bytes / std::max<std::uint64_t>(packet_bytes, widest);
  Shape shape{.group = static_cast<unsigned>(kernel.group),
              .packet = static_cast<unsigned>(packet),
              .rows = static_cast<unsigned>(std::clamp<std::uint64_t>(rows, 1, max_items / packet)),
              .registers = static_cast<unsigned>(kernel.registers)};

  const auto local_bytes = [&] {
    return need.per_group +
           shape.group * (need.per_work_item + shape.rows * need.per_packet + shape.items() * need.per_item);
  };
  const unsigned min_group = call.path() == Path::nvidia ? 32 : 1;
  while (local_bytes() > call.tuning().local_bytes && (shape.rows > 1 || shape.group > min_group)) {
    const bool rows_matter =
        shape.rows > 1 && (need.per_packet + need.per_item != 0 || shape.group == min_group);
    (rows_matter ? shape.rows : shape.group) /= 2;
  }
  return shape;
}

std::uint64_t group_limit(const Call& call, const KernelTuning& kernel) {
  return call.facts().device.compute_units * kernel.groups_per_unit;
}

Chunks split(const Call& call, std::uint64_t n, std::uint64_t tile, std::uint64_t max_count) {
  // Kernels count within a chunk in 32 bits, and a limb takes 2^31 digits between carries.
  constexpr std::uint64_t max_length = 1U << 29U;
  const std::uint64_t even = std::max(divide_up(n, max_count), call.tuning().min_chunk);
  const std::uint64_t length = round_up(std::min(even, max_length), tile);
  return {length, std::max<std::uint64_t>(divide_up(n, length), 1)};
}

Chunks split(const Call& call, std::uint64_t n, const Shape& shape, const KernelTuning& kernel) {
  // Short inputs still get a group for each compute unit.
  const std::uint64_t worthwhile =
      std::max<std::uint64_t>(n / (shape.tile() * kernel.min_tiles), call.facts().device.compute_units);
  return split(call, n, shape.tile(), std::min(group_limit(call, kernel), worthwhile));
}

std::uint32_t prefetch_distance(const Call& call, const InputNode& input) {
  return static_cast<std::uint32_t>(call.tuning().prefetch_bytes / 1024 * 1024 / input.widest());
}

void check_indices(Call& call, const Node& index, IndexRange range, FaultKind kind) {
  Program program(shape_for(call, call.tuning().reduce, index->widest()));
  program.input("index", index).file("faults/check_ids.cl", "index");
  const Chunks chunks = split(call, index->size, program.shape(), call.tuning().reduce);
  const Buffer bad_block = call.scratch(sizeof(std::uint32_t), Contents::zeros);
  call.launch(program, "check_ids", chunks.count, index->size, chunks.length, range.count, range.base,
              bad_block);
  call.launch(program, "report_ids", 1, index->size, range.count, range.base, bad_block, call.report(kind));
}

void check_ids(Call& call) {
  for (const InputNode* gather : call.gathers()) {
    if (gather->checked_ids) check_indices(call, gather->part("ids"), *gather->checked_ids, FaultKind::id);
  }
}

}  // namespace cltally::detail
