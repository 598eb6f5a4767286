#include "cltally/summary.hpp"

#include <algorithm>

#include "ops/extreme.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

/// See kernels/monoids/summary.cl.
struct Record {
  std::uint64_t sum;
  std::uint64_t count;
  std::uint64_t least;
  std::uint64_t greatest;
};
constexpr std::size_t total_size = 32;

Program summary_program(const Call& call, const Node& terms, const AnyArray& sum, const AnyArray& record) {
  const bool is_exact = sum.type().is_float();
  // A work-item's column has at most 10 limbs. The 8 covers the group's own rows of limbs.
  const std::uint64_t column = is_exact ? 8 * std::min<std::uint64_t>(limb_count(terms->type), 10) + 8 : 0;
  const LocalNeed need = {.per_work_item = column + (call.path() == Path::nvidia ? 1 : total_size)};
  Program program(
      shape_for(call, is_exact ? call.tuning().exact_sum : call.tuning().reduce, terms->widest(), need));
  program.input("term", terms).output("result", {sum}).output("record", {record});
  program.define("FOR_SCAN", false).file("monoids/summary.cl");
  if (!is_exact) return program.file(reduce_file(call, "cpu/summary.cl"));
  program.file("blocks/finish_exact_sum.cl");
  if (call.path() != Path::cpu) return program.file("gpu/exact_summary.cl");
  return program.define("BLOCK", call.tuning().block).file("cpu/exact_blocks.cl").file("cpu/summary.cl");
}

void summarize_exactly(Call& call, const Program& program, const InputNode& terms) {
  const Chunks chunks = split(call, terms.size, program.shape(), call.tuning().exact_sum);
  const Buffer totals = call.scratch(chunks.count * total_size);
  const Buffer sums = call.scratch(8 * (limb_count(terms.type) + 1), Contents::zeros);
  call.launch(program, "summarize", chunks.count, terms.size, chunks.length, totals, sums);
  call.launch(program, "finish_exact_sum", 1, sums);
  call.launch(program, "finish_reduce", 1, totals, static_cast<std::uint32_t>(chunks.count));
}

}  // namespace
}  // namespace detail

Future<Summary<Value>> summarize(const Queue& queue, const AnyInput& values, const SummaryOptions& options) {
  using namespace detail;
  require_ordered(values.type(), "values");
  const Type type = result_type(values.type(), options.type);
  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  check_ids(call);

  const AnyArray record = call.new_result(Scalar::u64, sizeof(Record) / sizeof(std::uint64_t));
  const auto sum = Access::make<AnyArray>(queue, Access::memory(record), type, std::uint64_t{1});
  const Program program = summary_program(call, terms, sum, record);
  if (type.is_float()) {
    summarize_exactly(call, program, *terms);
  } else {
    run_reduce(call, program, terms->size, total_size);
  }
  return Futures::make(call.finish(record), [type, element = values.type()](const AnyArray& array) {
    Record found{};
    array.read(&found);
    const auto end = [&](const std::uint64_t& bits) {
      return found.count != 0 ? std::optional(Value(element, &bits)) : std::nullopt;
    };
    return Summary<Value>{found.count, Value(type, &found.sum), end(found.least), end(found.greatest)};
  });
}

}  // namespace cltally
