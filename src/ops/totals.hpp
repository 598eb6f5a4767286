// What sum, scan and bincount share.
#pragma once

#include <optional>

#include "cltally/total.hpp"
#include "ops/work.hpp"

namespace cltally::detail {

/// The type that was asked for, or the default. Throws UsageError if such terms cannot have such a total.
Type result_type(Type terms, const std::optional<Type>& wanted);

/// Whether a total must fit its type, rather than wrap. It must if that is a 64-bit integer which suits the
/// terms and which the caller has not `named`, even where it is the type of the caller's output.
bool must_fit(Type terms, Type result, const std::optional<Type>& named);

/// Value::to, with an error that names the argument.
Value converted(const Value& value, Type type, const char* argument);

/// Whether limbs are needed, or the device's own arithmetic will do.
bool needs_limbs(const Call& call, Type terms, Type result, Precision precision);

/// Of Sum in kernels/monoids/sum.cl.
std::size_t sum_size(Type terms, Type result);

/// FIRST_LIMB and LIMBS in kernels/blocks/limbs.cl.
std::uint32_t first_limb(Type terms);
std::uint64_t limb_count(Type terms);

/// The program whose kernel `exact_sum` adds up chunks: each by itself for a scan, else all together.
Program exact_sum_program(const Call& call, const Node& terms, bool for_scan);

/// The kernels that run_reduce launches on this path.
const char* reduce_file(const Call& call, const char* cpu_file);

/// Launches `reduce`, and `finish_reduce` where that is a launch of its own.
void run_reduce(Call& call, const Program& program, std::uint64_t n, std::size_t total_size);

}  // namespace cltally::detail
