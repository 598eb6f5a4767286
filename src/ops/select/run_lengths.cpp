#include "cltally/runs.hpp"
#include "cltally/total.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/select/selecting.hpp"
#include "ops/select/tuning.hpp"

namespace cltally {
namespace detail {
namespace {

/// Of Spill in src/ops/select/run_spills.cl.
constexpr std::uint64_t spill_size = 16;

Type length_type(std::uint64_t n, const RunLengthOptions& options) {
  std::optional<Type> chosen = options.type;
  if (options.lengths_into) settle_type(chosen, options.lengths_into->type());
  const Type type = chosen.value_or(Scalar::u64);
  require_range(type, n, "size");
  if (type.size() < 4) throw UsageError("type: lengths take 32 or 64 bits, not " + type.name());
  return type;
}

/// For RunSpace in src/ops/select/gpu/run_lengths.cl.
Shape run_shape(const Call& call, const InputNode& terms) {
  const LocalNeed need = {
      .per_work_item = 10,
      .per_item = std::max<std::uint64_t>(terms.type.size() + 2, terms.widest() > 8 ? 5 : 3)};
  return shape_for(call, tuning_of(Rearranging::run_lengths, call.tuning(), call.path()), terms.widest(),
                   need);
}

void launch_encoding(Call& call, Program& program, const InputNode& terms, std::uint64_t capacity) {
  std::uint64_t pieces = tile_count(terms.size, program.shape());
  Buffer spills;
  if (call.path() == Path::nvidia) {
    spills = call.scratch(pieces * spill_size);
    select_in_one_pass(call, program, "select/gpu/run_lengths.cl", terms, 1, capacity, spills);
  } else {
    const MarkedRounds rounds(call, terms, program.shape());
    if (call.path() == Path::cpu) pieces = rounds.chunks();
    spills = call.scratch(pieces * spill_size);
    program.file(call.path() == Path::cpu ? "select/cpu/run_lengths.cl" : "select/gpu/run_lengths.cl");
    rounds.run(call, program, false, nullptr, capacity, spills);
  }
  if (pieces > 1)
    call.launch(program, "add_spills", divide_up(pieces, program.shape().group), pieces, spills, capacity);
}

Selection run_encoding(const Queue& queue, const AnyInput& values, const RunLengthOptions& options) {
  const std::uint64_t n = values.size();
  require_ordered(values.type(), "values");
  require_holds(options.values_into, values.type(), "values_into");
  const Type type = length_type(n, options);
  const std::uint64_t capacity =
      checked_capacity({options.values_into, options.lengths_into}, options.capacity).value_or(n);

  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  if (options.values_into) call.writes(options.values_into->slice(0, capacity), "values_into");
  if (options.lengths_into) {
    if (!Access::memory(*options.lengths_into)->kernels_may_read()) {
      throw UsageError("lengths_into: its buffer is write-only, but the lengths are added up in it");
    }
    call.writes(options.lengths_into->slice(0, capacity), "lengths_into");
  }

  const std::uint64_t room = std::min(capacity, n);
  Filling filling = {{options.values_into ? *options.values_into : call.new_result(terms->type, room),
                      options.lengths_into ? *options.lengths_into : call.new_result(type, room)},
                     call.new_result(Scalar::u64, 1),
                     capacity};
  Program program = marking_program(run_shape(call, *terms), terms, nullptr);
  program.output("heads", {filling.columns[0]}).output("lengths", {filling.columns[1]});
  program.output("needed", {filling.needed});
  check_ids(call);
  bridge_gaps(call, program, terms);
  launch_encoding(call, program, *terms, capacity);
  return finish_selection(call, std::move(filling));
}

}  // namespace
}  // namespace detail

Selection run_length_encode(const Queue& queue, const AnyInput& values, const RunLengthOptions& options) {
  return detail::run_encoding(queue, values, options);
}

}  // namespace cltally
