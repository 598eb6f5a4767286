// The one operation under every reduction and scan: terms, a way to cut them, an accumulator and an output.
#pragma once

#include <optional>
#include <vector>

#include "cltally/segments.hpp"
#include "launch/call.hpp"
#include "ops/totals.hpp"

namespace cltally::detail {

enum class Cuts : std::uint8_t { axes, offsets, keys };

enum class Delivery : std::uint8_t {
  results,
  /// The position, id and value of the whole input's extreme. See kernels/accumulators/extreme_position.cl.
  extremum,
  /// The sum, with a record of the count and the extremes.
  summary,
  /// The variance, with the outputs `counts`, `means` and `deviations`.
  moments,
  /// The sum, or the moments, as an accumulator's planes.
  unrounded,
};

struct Fold {
  Node terms;
  Combiner op = Reduction::sum;
  Precision precision = Precision::exact;
  Delivery delivery = Delivery::results;
  /// The result's type where the caller's output implies it. A type that is only implied does not wrap.
  std::optional<Type> implied{};
  /// Whether an integer total that does not fit is an error.
  bool must_fit = false;
  /// Whether each term is an integer of two words, the lower first, rather than a vector.
  bool has_long_terms = false;
  /// For moments: see MomentOptions, and what no terms give if not NaN.
  std::uint64_t ddof = 0;
  std::optional<Value> empty{};
  /// For unrounded moments: the limbs that their sums need.
  LimbSpan limbs{};

  bool is_scan = false;
  bool exclusive = false;
  bool in_place = false;
  /// These come before the first term of a whole input: a value of the result's type, and planes with a lane
  /// for each of its lanes.
  std::optional<Value> initial{};
  std::optional<AnyArray> carried{};

  Cuts cuts = Cuts::axes;
  /// Without a shape, the input is folded as a whole.
  std::vector<std::uint64_t> shape{};
  std::vector<bool> is_folded{};
  /// Where the results go, unless they follow each other.
  std::optional<Layout> out_layout{};
  /// The offsets or the keys.
  Node cut{};
  /// The number of segments, or by keys the capacity.
  std::uint64_t slots = 1;

  /// Throws UsageError if the terms cannot be divided so.
  void divide(const Segments& segments);
  /// Decides the result's type, and whether it must fit. Throws UsageError if it cannot have that type.
  Type settle_result(const std::optional<Type>& named);

  /// Of the results along axes, with an axis for each of the input's.
  [[nodiscard]] std::vector<std::uint64_t> result_shape() const;

  [[nodiscard]] bool is(Reduction reduction) const {
    const auto* own = std::get_if<Reduction>(&op);
    return own != nullptr && *own == reduction;
  }
  [[nodiscard]] bool is_operator() const { return std::holds_alternative<Operator>(op); }
  [[nodiscard]] bool finds_positions() const {
    return is(Reduction::argmin) || is(Reduction::argmax) || delivery == Delivery::extremum;
  }
  /// The highest power of the terms that a statistic needs, or 0 if this is none.
  [[nodiscard]] unsigned order() const {
    return is(Reduction::variance) || is(Reduction::deviation) ? 2 : (is(Reduction::mean) ? 1 : 0);
  }
  [[nodiscard]] bool takes_moments() const { return order() != 0; }
  /// Whether it matters that a term is absent, rather than neutral.
  [[nodiscard]] bool counts_terms() const;
  [[nodiscard]] bool counts_tails() const { return cuts == Cuts::keys && !is_scan; }
};

struct FoldOutputs {
  AnyArray result;
  /// For a summary.
  std::optional<AnyArray> record{};
  /// For a reduction by keys.
  std::optional<AnyArray> keys{};
  std::optional<AnyArray> needed{};
  /// For moments, by the names that the kernels give them.
  std::vector<std::pair<const char*, AnyArray>> others{};
};

/// Declares the terms, the cuts and what is carried.
void declare_inputs(Call& call, const Fold& fold);

/// Checks the ids and launches the fold. Its arguments must have been declared.
void launch_fold(Call& call, const Fold& fold, const FoldOutputs& outputs);

/// A whole call with one result array: `out`, or a new one if that is null.
AnyArray run_fold(const Queue& queue, Fold fold, const AnyArray* out, const std::optional<Type>& named,
                  const WaitList& after);

/// Waits for an array of one element, and reads it.
Value read_value(const AnyArray& record);

}  // namespace cltally::detail
