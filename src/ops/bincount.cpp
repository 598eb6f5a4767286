#include "cltally/bincount.hpp"

#include <algorithm>

#include "cltally/extreme.hpp"
#include "ops/totals.hpp"
#include "runtime/fault.hpp"
#include "runtime/support.hpp"
#include "runtime/types.hpp"

namespace cltally {
namespace detail {
namespace {

/// Adds weights into the store and rounds it into the result, in rounds of as many bins as the store holds.
class Bincount {
 public:
  Bincount(Call& call, Node index, const Node& weights, const AnyArray& result, const BincountOptions& options)
      : call_(call),
        tuning_(call.tuning()),
        index_(std::move(index)),
        terms_(weights ? weights : ones_node(index_->size)),
        result_(result),
        options_(options),
        n_(index_->size),
        bins_(result.size()),
        exact_(result.type().is_float() && weights),
        counts_(!weights),
        round_bins_(bins_per_round()) {}

  void run() {
    const Program program = make_program();
    store_ = call_.scratch(round_bins_ * planes() * 8, Contents::zeros);
    statuses_ = status_pair(call_);
    if (call_.path() == Path::cpu) private_words_ = call_.scratch(workers(round_bins_) * private_stride() * 8);

    std::uint64_t first_bin = 0;
    do {
      if (first_bin != 0) Call::use_again(statuses_);
      run_round(program, first_bin, std::min(round_bins_, bins_ - first_bin));
      first_bin += round_bins_;
    } while (first_bin < bins_);
  }

 private:
  [[nodiscard]] std::uint64_t planes() const { return exact_ ? limb_count(terms_->type) + 1 : 1; }
  [[nodiscard]] bool is_wide_term() const { return exact_ && terms_->type.size() == 8; }
  [[nodiscard]] std::uint32_t base() const { return static_cast<std::uint32_t>(options_.base); }
  [[nodiscard]] std::uint32_t turn() const { return statuses_->uses() % 2; }

  /// The 32-bit words of a local bin.
  [[nodiscard]] std::uint64_t local_words() const {
    if (counts_ || (!exact_ && result_.type().size() <= 4)) return 1;
    return is_wide_term() ? 3 : 2;
  }

  [[nodiscard]] std::uint64_t local_slots(bool cached) const {
    return tuning_.local_bytes / 4 / (local_words() + (cached ? 1 : 0));
  }

  [[nodiscard]] bool is_cached() const { return round_bins_ > tuning_.max_slices * local_slots(false); }

  /// A CPU's work-items each have bins of their own, which only enough input pays for.
  [[nodiscard]] std::uint64_t workers(std::uint64_t bins) const {
    return std::clamp<std::uint64_t>(n_ / (bins + 1), 1, group_limit(call_, tuning_.bincount));
  }

  [[nodiscard]] std::uint64_t private_parts() const { return is_wide_term() ? 2 : 1; }

  [[nodiscard]] std::uint64_t private_windows() const {
    if (!exact_ || !terms_->type.is_float()) return 1;
    return std::clamp<std::uint64_t>(tuning_.window_bytes / (8 * private_parts() * round_bins_), 1, tuning_.max_windows);
  }

  /// With a gap, so that no two work-items share a cache line.
  [[nodiscard]] std::uint64_t private_stride() const {
    return round_up((round_bins_ * private_windows() + 1) * private_parts(), 16) + 16;
  }

  [[nodiscard]] std::uint64_t bins_per_round() const {
    const std::uint64_t input_bytes = n_ * (index_->type.size() + (counts_ ? 0 : terms_->type.size()));
    const std::uint64_t budget = std::min({std::max(tuning_.min_store_bytes, input_bytes + 16 * bins_),
                                           call_.facts().max_allocation, call_.facts().device.memory_bytes / 4});
    const std::uint64_t own_words = call_.path() == Path::cpu ? workers(bins_) * private_parts() : 0;
    const std::uint64_t most = std::clamp<std::uint64_t>(budget / (8 * (planes() + own_words)), 1, 1U << 30U);
    return bins_ == 0 ? 1 : divide_up(bins_, divide_up(bins_, most));
  }

  [[nodiscard]] Program make_program() const {
    Program program(shape_for(call_, tuning_.bincount, std::max(index_->widest(), terms_->widest())));
    program.input("index", index_).input("term", terms_).output("result", {result_});
    program.define("EXACT", exact_).define("WIDE_BINS", index_->type.size() == 8 || bins_ > INT32_MAX);
    if (call_.path() == Path::cpu) return program.define("BLOCK", tuning_.block).file("cpu/bincount.cl");
    program.define("WORDS", local_words()).define("CACHED", is_cached()).define("SLOTS", local_slots(is_cached()));
    return program.define("WINDOW_LIMIT", tuning_.max_windows).file("gpu/bincount.cl");
  }

  void add_segment(const Program& program, std::uint64_t first, std::uint64_t end, std::uint64_t first_bin,
                   std::uint64_t bins) {
    const std::uint64_t tile = program.shape().tile();
    if (call_.path() == Path::cpu) {
      const Chunks chunks = split(call_, end - first, tile, workers(round_bins_));
      call_.launch(program, "add_to_bins", chunks.count, first, end, chunks.length, bins_, base(), first_bin, bins,
                   static_cast<std::uint32_t>(private_windows()), store_, statuses_, turn(), private_words_,
                   private_stride());
      return;
    }
    const std::uint64_t slices = is_cached() ? 1 : divide_up(round_bins_, local_slots(false));
    const std::uint64_t most = std::max<std::uint64_t>(group_limit(call_, tuning_.bincount) / slices, 1);
    const Chunks chunks = split(call_, end - first, tile, most);
    call_.launch(program, "add_to_bins", chunks.count * slices, first, end, chunks.length, bins_, base(), first_bin,
                 bins, static_cast<std::uint32_t>(slices), store_, statuses_, turn());
  }

  void run_round(const Program& program, std::uint64_t first_bin, std::uint64_t bins) {
    const Chunks parts = split(call_, bins, program.shape().group, group_limit(call_, tuning_.finish_bins));
    const bool is_carried = exact_ && n_ > tuning_.segment;
    for (std::uint64_t first = 0; first < n_; first += tuning_.segment) {
      if (is_carried && first != 0) {
        call_.launch(program, "carry_bins", parts.count, bins, parts.length, store_, statuses_, turn());
      }
      add_segment(program, first, std::min(first + tuning_.segment, n_), first_bin, bins);
    }

    // The first round sees every index, so it is the one to report a bad one.
    const bool reports = first_bin == 0 && options_.out_of_range == OutOfRange::error;
    const Buffer earlier = call_.fault();
    call_.launch(program, "finish_bins", parts.count, n_, bins_, base(), first_bin, bins, parts.length, options_.add,
                 is_carried, store_, statuses_, turn(),
                 static_cast<std::uint32_t>(reports ? FaultKind::index : FaultKind::none), earlier,
                 reports ? call_.new_fault() : nullptr);
  }

  Call& call_;
  const Tuning& tuning_;
  const Node index_;
  const Node terms_;
  const AnyArray& result_;
  const BincountOptions& options_;
  const std::uint64_t n_;
  const std::uint64_t bins_;
  const bool exact_;
  const bool counts_;
  const std::uint64_t round_bins_;
  Buffer store_;
  Buffer statuses_;
  Buffer private_words_;
};

std::uint64_t bins_to_hold(const Queue& queue, const AnyInput& index, const BincountOptions& options) {
  const std::optional<Value> largest = max(queue, index, {.after = options.after}).get();
  if (!largest) return 0;
  const std::uint64_t value = widened(largest->type(), largest->data());
  if (largest->type().is_signed() && static_cast<std::int64_t>(value) < 0) return 0;
  return std::min(value, UINT64_MAX - 1) + 1 - static_cast<std::uint64_t>(options.base);
}

AnyArray run_bincount(const Queue& queue, const AnyInput& index, const AnyInput* weights, const AnyArray* out,
                      BincountOptions options) {
  require_indices(index.type(), options.base, "index");
  if (weights != nullptr && weights->size() != index.size()) {
    throw UsageError("weights: it has " + std::to_string(weights->size()) + " elements, but index has " +
                     std::to_string(index.size()));
  }
  if (weights != nullptr && weights->type().lanes() != 1) {
    throw UsageError("weights: it must hold scalars, not " + weights->type().name());
  }
  if (out == nullptr && options.add) throw UsageError("add: there is no output to add to; use bincount_into");
  if (out != nullptr && options.bins.value_or(out->size()) != out->size()) {
    throw UsageError("bins: " + std::to_string(options.bins.value_or(0)) + " is not the size of out, " + std::to_string(out->size()));
  }
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(weights != nullptr ? weights->type() : Type(Scalar::i64), options.type);
  const std::uint64_t bins = out != nullptr ? out->size() : (options.bins ? *options.bins : bins_to_hold(queue, index, options));
  if (bins > Access::state(queue)->context->facts().max_allocation / type.size()) {
    throw DeviceError("bins: " + std::to_string(bins) + " bins of " + type.name() + " do not fit in the memory of " +
                      queue.device().name);
  }

  Call call(queue, options.after);
  call.reads(node_of(index), "index");
  if (weights != nullptr) call.reads(node_of(*weights), "weights");
  if (out != nullptr) call.writes(*out, "out", options.add ? Use::update : Use::overwrite);
  const AnyArray result = out != nullptr ? *out : call.new_result(type, bins);
  check_ids(call);
  // Counts into floats are exact sums of ones.
  const Node terms = weights != nullptr ? node_of(*weights) : (type.is_float() ? ones_node(index.size()) : nullptr);
  Bincount(call, node_of(index), terms, result, options).run();
  return call.finish(result);
}

}  // namespace
}  // namespace detail

AnyArray bincount(const Queue& queue, const AnyInput& index, const BincountOptions& options) {
  return detail::run_bincount(queue, index, nullptr, nullptr, options);
}

AnyArray bincount(const Queue& queue, const AnyInput& index, const AnyInput& weights, const BincountOptions& options) {
  return detail::run_bincount(queue, index, &weights, nullptr, options);
}

AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyArray& out, const BincountOptions& options) {
  return detail::run_bincount(queue, index, nullptr, &out, options);
}

AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyInput& weights, const AnyArray& out,
                       const BincountOptions& options) {
  return detail::run_bincount(queue, index, &weights, &out, options);
}

}  // namespace cltally
