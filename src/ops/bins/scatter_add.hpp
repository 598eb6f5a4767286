// Adding terms into bins: the work behind bincount, histogram, scatter and plans. The strategies are
//   privatized.cpp   each group keeps its own copy of the bins, or of those that it meets first
//   direct.hpp       on a CPU, for bins that have few terms each
//   cached.hpp       elsewhere, for such bins
//   buckets.hpp      for more bins than a GPU's local memory holds
//   short_runs.hpp   tried before either of those, in case the index is sorted
//   grouping.hpp     for wide rows, and plans
#pragma once

#include <array>
#include <optional>

#include "ops/totals.hpp"

namespace cltally::detail {

/// The index as the caller gave it, in whose terms a bad one is reported.
struct GivenIndex {
  Node index;
  IndexRange range;
  /// The job's indices for each of these.
  std::uint64_t spread = 1;
};

struct Mean {
  /// How many terms each element of the result has. Grouped rows and direct sums count their own.
  Node counts;
  /// The bits of an empty bin's result.
  std::uint64_t empty;
};

/// An accumulator's planes. See stream/planes.hpp.
struct KeptBins {
  Buffer words;
  std::uint32_t first_limb;
  std::uint32_t end_limb;
};

struct ScatterAdd {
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
  /// For add_privatized: exact totals are added here, unrounded, and not written to `result`.
  std::optional<KeptBins> kept{};
  /// For add_cached and add_in_buckets: null, or a word that is not 0 if the device has already done the job.
  Buffer is_done{};
  GivenIndex given = {index, range};
  /// Of the index and terms as the user gave them.
  std::uint64_t input_bytes =
      index->size * index->type.size() + (terms ? terms->size * terms->type.size() : 0);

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
  /// The first of the REPORT_PARAMETERS in report.cl, and the kind of fault.
  [[nodiscard]] std::array<std::uint64_t, 4> given_sizes() const {
    return {given.index->size, given.range.count, given.range.base, given.spread};
  }
  [[nodiscard]] FaultKind fault_kind() const { return reports ? FaultKind::index : FaultKind::none; }
};

/// Doubles hold no 64-bit integer, and a float reaches one intact only if the device keeps subnormals.
bool adds_in_doubles(const Call& call, const ScatterAdd& job);

/// Of a Residue in pairs.cl.
constexpr std::uint64_t residue_bytes = 12;

/// Chooses a strategy and launches it.
void scatter_add(Call& call, const ScatterAdd& job);

/// The same job with one column, and an index for each term. The functions below take such a job.
ScatterAdd flattened(const ScatterAdd& job);

/// It suits few bins, and works for any number.
void add_privatized(Call& call, const ScatterAdd& job);

/// The 64-bit words of each of the global bins. See global_bins.cl.
std::uint64_t global_bin_words(const ScatterAdd& job);
/// The most that the global bins may take beside `taken` bytes of other scratch memory, within the bound that
/// docs/bins.md states.
std::uint64_t global_bins_budget(const Call& call, const ScatterAdd& job, std::uint64_t taken = 0);
/// A SharedStatus of status.cl.
Buffer shared_status(Call& call);

/// Starts a program that reads the job's `index`, and can report a bad one.
Program index_program(const ScatterAdd& job, Shape shape);
/// Adds the operands and constants of every program that sums.
void add_sum_operands(Program& program, const ScatterAdd& job, bool has_double_bins = false);

}  // namespace cltally::detail
