#include "ops/sum.hpp"

#include "cltally/sum.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

void sum_natively(Call& call, const Node& terms, const Output& result) {
  const std::size_t size = sum_size(terms->type, result.type());
  Program program(shape_for(call, call.tuning().reduce, terms->widest(), {.per_work_item = size}));
  program.input("term", terms).output("result", result).file("monoids/sum.cl");
  program.file(reduce_file(call, "cpu/sum.cl"));
  run_reduce(call, program, terms->size, size);
}

void sum_exactly(Call& call, const Node& terms, const Output& result) {
  Program program = exact_sum_program(call, terms, false);
  program.output("result", result);
  if (call.path() != Path::nvidia) program.file("blocks/finish_exact_sum.cl");
  KernelTuning tuning = call.tuning().exact_sum;
  tuning.groups_per_unit *= call.tuning().sum_waves;
  const Chunks chunks = split(call, terms->size, program.shape(), tuning);
  const Buffer sums = call.scratch(8 * (limb_count(terms->type) + 1), Contents::zeros);
  call.launch(program, "exact_sum", chunks.count, terms->size, chunks.length, sums);
  if (call.path() != Path::nvidia) call.launch(program, "finish_exact_sum", 1, sums);
}

}  // namespace

void launch_sum(Call& call, const Node& terms, const AnyArray& result, Precision precision) {
  const Type type = result.type();
  const auto sum_lane = needs_limbs(call, terms->type, type, precision) ? sum_exactly : sum_natively;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) sum_lane(call, lane_node(terms, lane), {result, lane});
}

Value read_value(const AnyArray& record) {
  std::array<std::byte, sizeof(cl_double16)> bytes{};
  record.read(bytes.data());
  return {record.type(), bytes.data()};
}

}  // namespace detail

Future<Value> sum(const Queue& queue, const AnyInput& values, const SumOptions& options) {
  using namespace detail;
  const Type type = result_type(values.type(), options.type);
  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  check_ids(call);

  const AnyArray result = call.new_result(type, 1);
  launch_sum(call, terms, result, options.precision);
  return Futures::make(call.finish(result), read_value);
}

}  // namespace cltally
