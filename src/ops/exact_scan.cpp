// An exact scan sums each chunk, and then scans it in 128 bits or, failing that, limb by limb. Where a single
// pass within bounds goes first, those launches usually have nothing to do.
#include "ops/lane_scan.hpp"
#include "ops/one_pass.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {
namespace {

bool suits_bounds(const Call& call, const LaneScan& scan) {
  const Type terms = scan.terms->type;
  const bool has_types = terms.is_float() && terms.size() >= 4 && scan.result.type().size() >= terms.size();
  // In case of doubt the input is read again.
  return call.path() == Path::nvidia && call.tuning().fast_doubles && has_types && !scan.carry &&
         scan.terms->size >= call.tuning().min_bounded_scan && !is_in_place(*scan.terms, scan.result.array);
}

/// Returns the word of kernels/blocks/doubt.cl.
Output scan_within_bounds(Call& call, const LaneScan& scan) {
  constexpr std::size_t prefix_size = 3 * sizeof(double);
  Output doubt = {call.scratch_array(Scalar::u32, 1, Contents::zeros)};
  const LocalNeed need = {.per_work_item = 1, .per_packet = call.tuning().packet_bytes / 8 * 9};
  Program program = scan.program(shape_for(call, call.tuning().bounded_scan, scan.widest(), need));
  program.output("doubt", doubt).define("EXCLUSIVE", scan.exclusive).file("gpu/bounded_scan.cl");
  launch_in_one_pass(call, program, "scan_within_bounds", *scan.terms, prefix_size, scan.initial);
  return doubt;
}

}  // namespace

void scan_exactly(Call& call, const LaneScan& scan) {
  const KernelTuning& tuning = call.tuning().exact_scan;
  Program sums = exact_sum_program(call, scan.terms, true);
  Program narrow = scan.program(shape_for(call, tuning, scan.widest(), tile_scan_need(call, 16)));
  if (call.path() == Path::cpu && call.facts().fp64 && scan.terms->type.is_float() &&
      scan.result.type() != Scalar::f16) {
    narrow.define("IN_DOUBLES", 1).define("MIN_UNCACHED_BYTES", call.tuning().min_uncached_bytes);
    narrow.file("cpu/scan_in_doubles.cl");
  }
  narrow.define("EXCLUSIVE", scan.exclusive).file("blocks/narrow_exact_scan.cl");
  // Each item of the wide scan keeps a dozen registers busy.
  Program wide = scan.program({.group = narrow.shape().group, .packet = std::min(narrow.shape().packet, 4U)});
  wide.file("blocks/wide_exact_scan.cl");
  if (suits_bounds(call, scan)) {
    const Output doubt = scan_within_bounds(call, scan);
    for (Program* program : {&sums, &narrow, &wide}) program->output("doubt", doubt);
  }

  // A chunk's record stays under half a percent of the chunk.
  const std::uint64_t n = scan.terms->size;
  const std::uint64_t record_size = 8 * (limb_count(scan.terms->type) + 2);
  const std::uint64_t affordable =
      std::max(n * scan.terms->type.size() / 200, call.tuning().min_mark_bytes) / record_size;
  const Chunks chunks =
      split(call, n, std::max(sums.shape().tile(), narrow.shape().tile()),
            std::clamp<std::uint64_t>(affordable, 2, std::max<std::uint64_t>(group_limit(call, tuning), 2)));
  const Buffer records = call.scratch(chunks.count * record_size);
  const Buffer is_wide = call.scratch(chunks.count * sizeof(std::uint32_t));
  const std::uint32_t lanes = scan.result.stride();
  const std::uint32_t lane = scan.result.lane.value_or(0);
  call.launch(sums, "exact_sum", chunks.count, n, chunks.length, records);
  call.launch(narrow, "scan_narrow_chunks", chunks.count, n, chunks.length, records, scan.initial, scan.carry,
              lanes, lane, is_wide);
  call.launch(wide, "scan_wide_chunks", chunks.count, n, chunks.length, records, scan.initial, scan.carry,
              lanes, lane, scan.exclusive, is_wide);
}

}  // namespace cltally::detail
