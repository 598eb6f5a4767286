#include "ops/scan.hpp"

#include <algorithm>

#include "ops/one_pass.hpp"
#include "ops/totals.hpp"
#include "runtime/support.hpp"

namespace cltally {
namespace detail {
namespace {

/// The scan of one lane.
struct Scan {
  Node terms;
  Output result;
  /// The bits of a value of the result's type.
  std::uint64_t initial;
  bool exclusive;
  /// See run_scan. May be null.
  Buffer carry;

  [[nodiscard]] std::size_t widest() const { return std::max(terms->widest(), result.type().size()); }

  [[nodiscard]] Program program(Shape shape) const {
    return Program(shape).input("term", terms).output("result", result);
  }
};

/// Of TileScanSpace in kernels/blocks/group_scan.cl, with its padding.
LocalNeed tile_scan_need(const Call& call, std::uint64_t prefix_size) {
  const std::uint64_t padded = prefix_size + divide_up(prefix_size * prefix_size, 128);
  return {.per_work_item = call.path() == Path::nvidia ? 1 : 2 * padded, .per_packet = padded};
}

void scan_natively(Call& call, const Scan& scan) {
  const std::uint64_t n = scan.terms->size;
  const std::size_t size = sum_size(scan.terms->type, scan.result.type());
  const bool in_one_pass = scans_in_one_pass(call, *scan.terms, scan.result.array);
  const KernelTuning& tuning =
      in_one_pass && !scan.result.type().is_float() ? call.tuning().scan_tiles : call.tuning().scan;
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
  if (chunks.count > 1) call.launch(program, "reduce", chunks.count - 1, n, chunks.length, totals, Buffer());
  call.launch(program, "scan_chunks", chunks.count, n, chunks.length, totals, scan.initial, scan.exclusive);
}

void scan_exactly(Call& call, const Scan& scan) {
  const KernelTuning& tuning = call.tuning().exact_scan;
  const Program sums = exact_sum_program(call, scan.terms, true);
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

}  // namespace

void require_scan_size(std::uint64_t out, std::uint64_t values) {
  if (out == values) return;
  throw UsageError("out: it has " + std::to_string(out) + " elements, but values has " +
                   std::to_string(values));
}

AnyArray run_scan(const Queue& queue, const AnyInput& values, const AnyArray* out, ScanOptions options,
                  const AnyArray* carry) {
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(values.type(), options.type);
  const Value initial = converted(options.initial.value_or(0), type, "initial");
  if (out != nullptr) require_scan_size(out->size(), values.size());

  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  if (carry != nullptr) call.reads(node_of(*carry), "carry");
  // A vector is written lane by lane, and an expression might read a lane that is already done.
  const bool may_be_in_place = type.lanes() == 1 || terms->array;
  if (out != nullptr) call.writes(*out, "out", may_be_in_place ? Use::in_place : Use::overwrite);
  const AnyArray result = out != nullptr ? *out : call.new_result(type, values.size());
  check_ids(call);

  const auto scan_lane =
      needs_limbs(call, values.type(), type, options.precision) ? scan_exactly : scan_natively;
  const std::size_t lane_size = type.size() / type.lanes();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(initial.data()) + lane * lane_size, lane_size);
    scan_lane(call, {lane_node(terms, lane),
                     {result, lane},
                     bits,
                     options.exclusive,
                     carry != nullptr ? Access::memory(*carry) : nullptr});
  }
  return call.finish(result);
}

}  // namespace detail

AnyArray scan(const Queue& queue, const AnyInput& values, const ScanOptions& options) {
  return detail::run_scan(queue, values, nullptr, options);
}

AnyArray scan_into(const Queue& queue, const AnyInput& values, const AnyArray& out,
                   const ScanOptions& options) {
  return detail::run_scan(queue, values, &out, options);
}

}  // namespace cltally
