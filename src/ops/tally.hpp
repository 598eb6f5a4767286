// Adding terms into bins: the work behind bincount, histogram, mean and plans.
#pragma once

#include <optional>

#include "ops/totals.hpp"

namespace cltally::detail {

struct Mean {
  /// How many terms each row of bins has.
  Node counts;
  /// Bins in a row.
  std::uint64_t columns;
  /// The bits of an empty bin's result.
  std::uint64_t empty;
};

/// An accumulator's planes. See stream/planes.hpp.
struct KeptBins {
  Buffer words;
  std::uint32_t first_limb;
  std::uint32_t end_limb;
};

struct Tally {
  Node index;
  /// `range.count` is the number of rows of bins.
  IndexRange range;
  /// Whether a bad index becomes the call's fault. It is skipped either way.
  bool reports = true;
  /// Scalars, `columns` for each index. Null counts the indices.
  Node terms{};
  std::uint64_t columns = 1;
  /// Scalars, `columns` for each row of bins.
  AnyArray result;
  bool add = false;
  /// Whether an integer total that does not fit is the call's fault.
  bool must_fit = false;
  std::optional<Mean> mean{};
  /// For tally_directly: exact totals are added here, unrounded, and not written to `result`.
  std::optional<KeptBins> kept{};
  /// Of the index and terms as the user gave them.
  std::uint64_t input_bytes =
      index->size * index->type.size() + (terms ? terms->size * terms->type.size() : 0);
  /// Stays true when it is flattened.
  bool has_rows = columns > 1;

  /// Whether sums need limbs, rather than wrap in one word.
  [[nodiscard]] bool is_exact() const {
    return result.type().is_float() || kept || (must_fit && has_wide_sums());
  }
  /// Whether integer terms might add up to more than a signed word holds.
  [[nodiscard]] bool has_wide_sums() const {
    return terms && (terms->type.size() == 8 || index->size >> (63 - 8 * terms->type.size()) != 0);
  }
  /// Null if the totals wrap, or cannot overflow.
  [[nodiscard]] Buffer overflow_record(Call& call) const {
    return must_fit && (add || has_wide_sums()) ? call.overflow_record() : nullptr;
  }
  [[nodiscard]] Node terms_or_ones() const { return terms ? terms : ones_node(index->size * columns); }
  [[nodiscard]] bool has_wide_terms() const {
    return result.type().is_float() && terms && terms->type.size() == 8;
  }
};

/// Chooses a strategy and launches it.
void run_tally(Call& call, const Tally& tally);

/// Groups add chunks of the input to local or private bins. It suits few bins, and works for any number.
void tally_directly(Call& call, const Tally& tally);

/// The same tally with one column, and an index for each term. Bad indices are checked here, if at all.
Tally flattened(Call& call, const Tally& tally);

/// The 64-bit words that a bin takes in the store. See kernels/blocks/bin_store.cl.
std::uint64_t store_planes(const Tally& tally);
/// The most that the store may take beside `taken` bytes of other scratch memory, within the bound that
/// docs/bins.md states. Bins beyond it are done in further rounds.
std::uint64_t store_budget(const Call& call, const Tally& tally, std::uint64_t taken = 0);

/// The operands and constants of every program that adds to bins. The tally has one column.
Program bins_program(const Call& call, const Tally& tally);

}  // namespace cltally::detail
