// Chooses the monoid, the engine and the tile of a fold.
#pragma once

#include "ops/fold.hpp"

namespace cltally::detail {

enum class Monoid : std::uint8_t { user_operator, extreme, native_sum, pair_sum, fixed_sum, limb_sum };
enum class Engine : std::uint8_t { serial, in_turn, two_passes, one_pass, warps, columns };

struct FoldProgram {
  Program program;
  Engine engine;
  /// At least the size of what the engine keeps for a chunk, a tile, a warp or a band's column.
  std::uint64_t carry_size;
  /// Columns for each work-item.
  std::uint64_t strip;
};

constexpr bool is_exact(Monoid monoid) { return monoid >= Monoid::pair_sum; }

/// For exact sums this is pair_sum or fixed_sum, after which limb_sum must be launched too.
Monoid monoid_for(const Call& call, const Fold& fold, Type result);

FoldProgram fold_program(const Call& call, const Fold& fold, Monoid monoid, const Output& result,
                         const FoldOutputs& outputs);

}  // namespace cltally::detail
