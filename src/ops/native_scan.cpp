#include "core/support.hpp"
#include "ops/lane_scan.hpp"
#include "ops/one_pass.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {

LocalNeed tile_scan_need(const Call& call, std::uint64_t prefix_size) {
  const std::uint64_t padded = prefix_size + divide_up(prefix_size * prefix_size, 128);
  return {.per_work_item = call.path() == Path::nvidia ? 1 : 2 * padded, .per_packet = padded};
}

void scan_natively(Call& call, const LaneScan& scan) {
  const std::uint64_t n = scan.terms->size;
  const std::size_t size = sum_size(scan.terms->type, scan.result.type());
  const bool in_one_pass = scans_in_one_pass(call, *scan.terms, scan.result.array);
  const bool looks_back_in_order = call.path() == Path::nvidia && scan.result.type().is_float();
  const KernelTuning& tuning =
      in_one_pass && !looks_back_in_order ? call.tuning().scan_tiles : call.tuning().scan;
  Program program = scan.program(shape_for(call, tuning, scan.widest(), tile_scan_need(call, size)));
  program.file("monoids/sum.cl");
  if (in_one_pass) {
    program.file("gpu/scan_in_one_pass.cl");
    launch_in_one_pass(call, program, "scan_tiles", *scan.terms, size, scan.initial, scan.exclusive);
    return;
  }
  if (call.path() == Path::cpu) program.define("MIN_UNCACHED_BYTES", call.tuning().min_uncached_bytes);
  program.file(call.path() == Path::cpu ? "cpu/scan.cl" : "gpu/scan.cl");
  const Chunks chunks = split(call, n, program.shape(), tuning);
  const Buffer totals = call.scratch(chunks.count * size);
  if (chunks.count > 1) call.launch(program, "reduce", chunks.count - 1, n, chunks.length, totals);
  call.launch(program, "scan_chunks", chunks.count, n, chunks.length, totals, scan.initial, scan.exclusive);
}

}  // namespace cltally::detail
