// A bincount whose indices stay the same for many arrays of weights.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "cltally/input.hpp"

namespace cltally {

namespace detail {
class PlanState;
}

/// Fields that BincountOptions has mean the same here.
struct PlanOptions {
  std::optional<std::uint64_t> bins{};
  /// A float or double for each index, which multiplies its weights. The terms are the products, each rounded
  /// to double, or to float if the coefficients are floats and a float holds every value of the weights'
  /// type.
  std::optional<AnyInput> coefficients{};
  int base = 0;
  OutOfRange out_of_range = OutOfRange::error;
  WaitList after{};
};

struct CsrOptions {
  /// One for each id, as in PlanOptions.
  std::optional<AnyInput> coefficients{};
  /// The first offset, and the id of the first weight: 0 or 1.
  int base = 0;
  WaitList after{};
};

struct ApplyOptions {
  std::uint64_t columns = 1;
  bool add = false;
  std::optional<Type> type{};
  WaitList after{};
  /// Another queue than the plan's, in the same context, to run on.
  std::optional<Queue> queue{};
};

/// Gives the same bits as bincount. Copies share the plan, and any number of threads may use it.
class Plan {
 public:
  /// Copies and checks the indices and coefficients, and waits for that. Throws IndexError for a bad index.
  Plan(const Queue& queue, const AnyInput& index, const PlanOptions& options = {});
  /// The same for a CSR matrix with a row for each bin and a column for each of `size` weights. Bin b takes
  /// the weights whose ids lie from `offsets[b]` to before `offsets[b + 1]`.
  [[nodiscard]] static Plan from_csr(const Queue& queue, const AnyInput& offsets, const AnyInput& ids,
                                     std::uint64_t size, const CsrOptions& options = {});

  /// The weights, or rows of them, that it takes.
  [[nodiscard]] std::uint64_t size() const noexcept;
  [[nodiscard]] std::uint64_t bins() const noexcept;

  /// The first call with each width of weights also prepares the plan for it.
  AnyArray operator()(const AnyInput& weights, const ApplyOptions& options = {}) const;
  /// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
  AnyArray apply_into(const AnyInput& weights, const AnyArray& out, const ApplyOptions& options = {}) const;

 private:
  explicit Plan(std::shared_ptr<detail::PlanState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::PlanState> state_;
};

}  // namespace cltally
