#include <algorithm>
#include <numeric>

#include "core/support.hpp"
#include "ops/local_bins.hpp"

namespace cltally::detail {
namespace {

/// Steps of this size visit each of `count` places in a ring once, and are spread evenly all the while.
std::uint32_t golden_step(std::uint64_t count) {
  std::uint64_t step = count * 618 / 1000;
  while (std::gcd(step, count) != 1) ++step;
  return static_cast<std::uint32_t>(step);
}

/// Adds terms into the store and rounds it into the result, in rounds of as many bins as the store holds.
class DirectTally {
 public:
  DirectTally(Call& call, const Tally& tally)
      : call_(call),
        tuning_(call.tuning()),
        tally_(tally),
        n_(tally.index->size),
        bins_(tally.range.count),
        round_bins_(bins_per_round()),
        room_(room()) {}

  void run() {
    const Program program = make_program();
    store_ = call_.scratch(round_bins_ * store_planes(tally_) * 8, Contents::zeros);
    statuses_ = status_pair(call_);
    if (call_.path() == Path::cpu) {
      private_words_ = call_.scratch(workers(round_bins_) * private_stride() * 8);
      ticket_ = call_.scratch(sizeof(std::uint32_t), Contents::zeros);
    }

    std::uint64_t first_bin = 0;
    do {
      if (first_bin != 0) Call::use_again(statuses_);
      run_round(program, first_bin, std::min(round_bins_, bins_ - first_bin));
      first_bin += round_bins_;
    } while (first_bin < bins_);
  }

 private:
  [[nodiscard]] std::uint32_t turn() const { return statuses_->uses() % 2; }

  [[nodiscard]] BinRoom room() const {
    BinRoom best = room_for(call_, tally_);
    if (round_bins_ > most_sliced_bins(call_, best)) best.form = BinForm::cached;
    return best;
  }

  [[nodiscard]] std::uint64_t slices() const {
    return room_.form == BinForm::cached ? 1 : divide_up(round_bins_, room_.slots());
  }

  /// A CPU's work-items each have bins of their own, which only enough input pays for.
  [[nodiscard]] std::uint64_t workers(std::uint64_t bins) const {
    return std::clamp<std::uint64_t>(n_ / (bins + 1), 1, group_limit(call_, tuning_.bincount));
  }

  [[nodiscard]] std::uint64_t private_parts() const { return tally_.has_wide_terms() ? 2 : 1; }

  [[nodiscard]] std::uint64_t private_windows() const {
    if (!tally_.terms || !tally_.terms->type.is_float()) return 1;
    return std::clamp<std::uint64_t>(tuning_.window_bytes / (8 * private_parts() * round_bins_), 1,
                                     tuning_.max_windows);
  }

  /// With a gap, so that no two work-items share a cache line.
  [[nodiscard]] std::uint64_t private_stride() const {
    return round_up((round_bins_ * private_windows() + 1) * private_parts(), 16) + 16;
  }

  [[nodiscard]] std::uint64_t bins_per_round() const {
    const std::uint64_t own_words = call_.path() == Path::cpu ? workers(bins_) * private_parts() : 0;
    const std::uint64_t fitting = store_budget(call_, tally_) / (8 * (store_planes(tally_) + own_words));
    return bins_ == 0 ? 1
                      : divide_up(bins_, divide_up(bins_, std::clamp<std::uint64_t>(fitting, 1, 1U << 30U)));
  }

  [[nodiscard]] Program make_program() const {
    Program program = bins_program(call_, tally_);
    if (call_.path() == Path::cpu) {
      program.define("OUTGROWS_CACHE", 8 * private_stride() > 4 * tuning_.window_bytes);
      program.define("IN_ROUNDS", round_bins_ < bins_);
      return program.file("cpu/round_bin.cl").file("cpu/bincount.cl");
    }
    define_local_bins(program, room_, slices() > 1, tuning_.max_windows);
    return program.file("gpu/bincount.cl");
  }

  void add_segment_privately(const Program& program, std::uint64_t first, std::uint64_t end,
                             std::uint64_t first_bin, std::uint64_t bins) {
    const std::uint64_t span =
        round_up(divide_up(tuning_.span_bytes, tally_.index->widest()), program.shape().tile());
    const auto spans = static_cast<std::uint32_t>(divide_up(end - first, span));
    const auto owners = static_cast<std::uint32_t>(std::min<std::uint64_t>(workers(round_bins_), spans));
    const auto windows = static_cast<std::uint32_t>(private_windows());
    call_.launch(program, "add_to_bins", owners, first, end, span, spans, ticket_, bins_, tally_.range.base,
                 first_bin, bins, windows, store_, statuses_, turn(), private_words_, private_stride());
    if (owners == 1) return;
    const std::uint64_t worthwhile = divide_up(tuning_.min_chunk, std::uint64_t{owners} * windows);
    const std::uint64_t even = divide_up(bins, group_limit(call_, tuning_.finish_bins));
    // Whole cache lines.
    const std::uint64_t chunk = round_up(std::max(worthwhile, even), 8);
    call_.launch(program, "empty_private_bins", divide_up(bins, chunk), bins, chunk, windows, store_,
                 statuses_, turn(), private_words_, private_stride(), owners);
  }

  void add_segment(const Program& program, std::uint64_t first, std::uint64_t end, std::uint64_t first_bin,
                   std::uint64_t bins) {
    const std::uint64_t tile = program.shape().tile();
    const std::uint64_t most = std::max<std::uint64_t>(group_limit(call_, room_.kernel) / slices(), 1);
    const Chunks chunks = split(call_, end - first, tile, most);
    call_.launch(program, "add_to_bins", chunks.count * slices(), first, end, chunks.length, bins_,
                 tally_.range.base, first_bin, bins, static_cast<std::uint32_t>(slices()),
                 golden_step(chunks.length / tile), store_, statuses_, turn());
  }

  void run_round(const Program& program, std::uint64_t first_bin, std::uint64_t bins) {
    const Chunks parts = split(call_, bins, program.shape().group, group_limit(call_, tuning_.finish_bins));
    const bool is_carried = tally_.is_exact() && n_ > tuning_.segment;
    for (std::uint64_t first = 0; first < n_; first += tuning_.segment) {
      if (is_carried && first != 0) {
        call_.launch(program, "carry_bins", parts.count, bins, parts.length, store_, statuses_, turn());
      }
      const std::uint64_t end = std::min(first + tuning_.segment, n_);
      if (call_.path() == Path::cpu) {
        add_segment_privately(program, first, end, first_bin, bins);
      } else {
        add_segment(program, first, end, first_bin, bins);
      }
    }

    // The first round sees every index, so it is the one to report a bad one.
    const FaultKind kind = first_bin == 0 && tally_.reports ? FaultKind::index : FaultKind::none;
    if (const auto& kept = tally_.kept) {
      call_.launch(bins_program(call_, tally_).file("blocks/keep_bins.cl"), "keep_bins", parts.count, n_,
                   bins_, tally_.range.base, first_bin, bins, parts.length, is_carried, store_, statuses_,
                   turn(), kept->words, kept->first_limb, kept->end_limb, call_.report(kind));
      return;
    }
    const Buffer overflow = tally_.overflow_record(call_);
    call_.launch(program, "finish_bins", parts.count, n_, bins_, tally_.range.base, first_bin, bins,
                 parts.length, tally_.add, is_carried, store_, statuses_, turn(), overflow,
                 call_.report(kind));
  }

  Call& call_;
  const Tuning& tuning_;
  const Tally& tally_;
  const std::uint64_t n_;
  const std::uint64_t bins_;
  const std::uint64_t round_bins_;
  const BinRoom room_;
  Buffer store_;
  Buffer statuses_;
  Buffer private_words_;
  Buffer ticket_;
};

}  // namespace

void tally_directly(Call& call, const Tally& tally) { DirectTally(call, tally).run(); }

}  // namespace cltally::detail
