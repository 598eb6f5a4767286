#include "ops/totals.hpp"

#include <algorithm>

namespace cltally::detail {

Type result_type(Type terms, const std::optional<Type>& wanted) {
  const Type result = wanted.value_or(total_type(terms));
  if (result.is_boolean()) throw UsageError("type: a total cannot be a boolean");
  if (terms.is_float() && !result.is_float()) {
    throw UsageError("type: " + terms.name() + " terms cannot have an integer total (" + result.name() + ")");
  }
  if (terms.lanes() != result.lanes()) {
    throw UsageError("type: " + result.name() + " does not have the lanes of " + terms.name());
  }
  return result;
}

bool must_fit(Type terms, Type result, const std::optional<Type>& named) {
  if (named || result.is_float()) return false;
  return result == total_type(terms) || (result.scalar() == Scalar::i64 && Type(terms.scalar()).size() < 8);
}

Value converted(const Value& value, Type type, const char* argument) {
  try {
    return value.to(type);
  } catch (const UsageError& error) {
    throw UsageError(std::string(argument) + ": " + error.what());
  }
}

bool needs_limbs(const Call& call, Type terms, Type result, Precision precision) {
  if (!result.is_float()) return false;
  const bool lacks_arithmetic = sum_size(terms, result) == sizeof(double) && !call.facts().fp64;
  return precision == Precision::exact || !terms.is_float() || lacks_arithmetic;
}

std::size_t sum_size(Type terms, Type result) {
  const bool is_wide = Type(result.scalar()).size() == 8 || terms.scalar() == Scalar::f64;
  return is_wide ? 8 : 4;
}

std::uint32_t first_limb(Type terms) {
  if (terms == Scalar::f64) return 0;
  if (terms == Scalar::f32) return 29;
  return terms == Scalar::f16 ? 33 : 34;
}

std::uint64_t limb_count(Type terms) {
  if (terms == Scalar::f64) return 67;
  if (terms == Scalar::f32) return 10;
  return terms == Scalar::f16 || terms.size() == 8 ? 3 : 2;
}

Program exact_sum_program(const Call& call, const Node& terms, bool for_scan) {
  constexpr std::uint64_t max_column = 10;
  const std::uint64_t limbs = limb_count(terms->type);
  // The 8 covers the group's own rows of limbs.
  const LocalNeed need = {.per_work_item = 8 * std::min(limbs, max_column) + 8};
  Program program(shape_for(call, call.tuning().exact_sum, terms->widest(), need));
  program.input("term", terms).define("FOR_SCAN", for_scan);
  if (call.path() == Path::cpu) return program.define("BLOCK", call.tuning().block).file("cpu/exact_sum.cl");
  const bool splits = call.tuning().fast_doubles && terms->type.is_float() && terms->type != Scalar::f16;
  return program.file(splits ? "gpu/split_sum.cl" : "gpu/exact_sum.cl");
}

const char* reduce_file(const Call& call, const char* cpu_file) {
  if (call.path() == Path::cpu) return cpu_file;
  return call.path() == Path::nvidia ? "gpu/reduce_in_one_pass.cl" : "gpu/reduce.cl";
}

void run_reduce(Call& call, const Program& program, std::uint64_t n, std::size_t total_size) {
  const Chunks chunks = split(call, n, program.shape(), call.tuning().reduce);
  if (call.path() == Path::nvidia) {
    const Buffer board = call.scratch(2 * chunks.count * total_size, Contents::stamped);
    call.launch(program, "reduce_in_one_pass", chunks.count, n, board, board->uses());
    return;
  }
  const Buffer totals = call.scratch(chunks.count * total_size);
  call.launch(program, "reduce", chunks.count, n, chunks.length, totals);
  call.launch(program, "finish_reduce", 1, totals, static_cast<std::uint32_t>(chunks.count));
}

}  // namespace cltally::detail
