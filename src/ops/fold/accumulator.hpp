// The accumulators in kernels/accumulators, as the host knows them.
#pragma once

#include "ops/fold/fold.hpp"

namespace cltally::detail {

struct Accumulator {
  enum class Kind : std::uint8_t {
    native_sum,
    wide_sum,
    bounded_sum,
    limb_sum,
    extreme,
    position,
    user_operator,
    bounded_moments,
    limb_moments,
    counted_sum
  };

  Kind kind;
  /// Of the accumulator alone.
  std::uint64_t own_size;
  /// At least that of total_t, and that of a Part of it. See kernels/collectives/parts.cl.
  std::uint64_t size;
  std::uint64_t part_size;

  /// Whether limbs must follow it, for the results that it is not sure of.
  [[nodiscard]] bool may_doubt() const {
    return kind == Kind::bounded_sum || kind == Kind::bounded_moments || kind == Kind::counted_sum;
  }
  [[nodiscard]] bool is_limbs() const { return kind == Kind::limb_sum || kind == Kind::limb_moments; }
  /// Whether its code is short enough to unroll over several terms.
  [[nodiscard]] bool is_light() const { return size <= 32 || kind == Kind::bounded_moments; }
};

/// For one lane of a fold.
Accumulator accumulator_for(const Call& call, const Fold& fold, Type result);
Accumulator limbs_for(const Fold& fold, Type result);

/// Gives the program the type total_t and its functions.
void add_accumulator(Program& program, const Call& call, const Fold& fold, const Accumulator& accumulator,
                     Type result);

}  // namespace cltally::detail
