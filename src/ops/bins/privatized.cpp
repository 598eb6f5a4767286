// Groups add chunks of the input to local or private bins of their own, which meet in the global bins.
#include <algorithm>
#include <numeric>

#include "core/support.hpp"
#include "ops/bins/local_bins.hpp"

namespace cltally::detail {
namespace {

/// Steps of this size visit each of `count` places in a ring once, and are spread evenly all the while.
std::uint32_t golden_step(std::uint64_t count) {
  std::uint64_t step = count * 618 / 1000;
  while (std::gcd(step, count) != 1) ++step;
  return static_cast<std::uint32_t>(step);
}

/// It works in rounds of as many bins as there is scratch memory for, and in segments of the input between
/// which the global bins pass their carries up.
class PrivatizedAdd {
 public:
  PrivatizedAdd(Call& call, const ScatterAdd& job)
      : call_(call),
        tuning_(call.tuning().bins),
        job_(job),
        is_cpu_(call.path() == Path::cpu),
        n_(job.index->size),
        bins_(job.range.count),
        round_bins_(bins_per_round()),
        room_(room()),
        program_(bins_program(call, job, room_)),
        in_segments_(n_ > tuning_.segment),
        in_one_launch_(suits_one_launch()) {}

  void run() {
    define_program();
    sums_ = call_.scratch(round_bins_ * global_bin_words(job_) * 8, Contents::zeros);
    status_ = shared_status(call_);
    overflow_ = job_.overflow_record(call_);
    if (is_cpu_) private_words_ = call_.scratch(workers(round_bins_) * private_stride() * 8);
    if (in_one_launch_) {
      add_segment(0, n_, 0, bins_, job_.add, overflow_, job_.given_sizes(), call_.report(job_.fault_kind()));
      return;
    }
    std::uint64_t first_bin = 0;
    do {
      run_round(first_bin, std::min(round_bins_, bins_ - first_bin));
      first_bin += round_bins_;
    } while (first_bin < bins_);
  }

 private:
  [[nodiscard]] BinRoom room() const {
    BinRoom best = room_for(call_, job_);
    if (round_bins_ > most_sliced_bins(call_, best)) best.form = BinForm::cached;
    return best;
  }

  [[nodiscard]] std::uint64_t slices() const {
    return room_.form == BinForm::cached ? 1 : divide_up(round_bins_, room_.slots());
  }

  [[nodiscard]] Chunks chunks_of(std::uint64_t terms) const {
    const std::uint64_t most = std::max<std::uint64_t>(group_limit(call_, room_.kernel) / slices(), 1);
    return split(call_, terms, program_.shape().tile(), most);
  }

  [[nodiscard]] Chunks parts_of(std::uint64_t bins) const {
    return split(call_, bins, program_.shape().group, group_limit(call_, tuning_.finish_bins));
  }

  /// A CPU's work-items each have bins of their own, which only enough input pays for.
  [[nodiscard]] std::uint64_t workers(std::uint64_t bins) const {
    return std::clamp<std::uint64_t>(2 * n_ / (bins + 1), 1, group_limit(call_, tuning_.bincount));
  }

  [[nodiscard]] std::uint64_t span_length() const {
    return round_up(divide_up(call_.tuning().span_bytes, job_.index->widest()), program_.shape().tile());
  }

  [[nodiscard]] std::uint32_t spans_of(std::uint64_t terms) const {
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(divide_up(terms, span_length()), 1));
  }

  [[nodiscard]] std::uint32_t owners_of(std::uint64_t terms) const {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(workers(round_bins_), spans_of(terms)));
  }

  [[nodiscard]] std::uint64_t private_parts() const { return job_.has_wide_terms() ? 2 : 1; }

  [[nodiscard]] std::uint32_t private_bands() const {
    if (!job_.terms || !job_.terms->type.is_float()) return 1;
    // Each band is more to clear and to round, which a short input does not repay.
    const std::uint64_t spare = global_bins_budget(call_, job_, 9 * global_bin_words(job_) * round_bins_);
    const std::uint64_t fitting = spare / (8 * private_parts() * workers(round_bins_));
    const std::uint64_t repaid = std::max(std::min(tuning_.band_bytes / 8, n_ / 16), n_ / 32);
    const std::uint64_t most = std::min(fitting, repaid) / round_bins_;
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(most, 1, tuning_.max_bands));
  }

  /// With a gap, so that no two work-items share a cache line.
  [[nodiscard]] std::uint64_t private_stride() const {
    return round_up((round_bins_ * private_bands() + 1) * private_parts(), 16) + 16;
  }

  [[nodiscard]] std::uint64_t bins_per_round() const {
    const std::uint64_t budget = global_bins_budget(call_, job_) / 8;
    // Rounds have fewer bins than the job, and so may have more workers.
    const std::uint64_t most = std::min(bins_, budget / global_bin_words(job_));
    const std::uint64_t own_words = is_cpu_ ? workers(most / 4) * private_parts() : 0;
    const std::uint64_t fitting =
        std::clamp<std::uint64_t>(budget / (global_bin_words(job_) + own_words), 1, 1U << 30U);
    return bins_ == 0 ? 1 : divide_up(bins_, divide_up(bins_, fitting));
  }

  [[nodiscard]] bool suits_one_launch() const {
    if (n_ > tuning_.max_one_launch_terms || job_.kept || in_segments_ || round_bins_ < bins_) return false;
    if (is_cpu_) return owners_of(n_) == 1;
    return call_.path() == Path::nvidia || (chunks_of(n_).count == 1 && bins_ <= room_.slots());
  }

  /// Otherwise a CPU rounds its private bins where they are.
  [[nodiscard]] bool empties_private_bins() const { return job_.kept || in_segments_; }

  void define_program() {
    program_.define("IN_ONE_LAUNCH", in_one_launch_).define("IN_SEGMENTS", in_segments_);
    program_.define("FINISHES_GLOBAL_BINS", !job_.kept && (is_cpu_ ? in_segments_ : !in_one_launch_));
    if (is_cpu_) {
      program_.define("OUTGROWS_CACHE", 8 * private_parts() * round_bins_ > 4 * tuning_.band_bytes);
      program_.define("IN_ROUNDS", round_bins_ < bins_)
          .define("EMPTIES_PRIVATE_BINS", empties_private_bins());
      program_.file("bins/cpu/privatized.cl");
    } else {
      define_local_bins(program_, room_, slices() > 1, tuning_.max_bands);
      program_.file("bins/gpu/privatized.cl");
    }
    if (job_.kept) program_.file("bins/keep_bins.cl");
  }

  /// `finishing` is the ONE_LAUNCH_PARAMETERS of finish_bins.cl.
  template <class... Arguments>
  void add_segment(std::uint64_t first, std::uint64_t end, std::uint64_t first_bin, std::uint64_t bins,
                   const Arguments&... finishing) {
    if (is_cpu_) {
      call_.launch(program_, "add_to_bins", owners_of(end - first), first, end, span_length(),
                   spans_of(end - first), bins_, job_.range.base, first_bin, bins, private_bands(), sums_,
                   status_, private_words_, private_stride(), finishing...);
      return;
    }
    const Chunks chunks = chunks_of(end - first);
    const auto adders = static_cast<std::uint32_t>(chunks.count * slices());
    const std::uint64_t finishers = in_one_launch_ && call_.path() == Path::nvidia ? parts_of(bins).count : 0;
    call_.launch(program_, "add_to_bins", adders + finishers, first, end, chunks.length, bins_,
                 job_.range.base, first_bin, bins, static_cast<std::uint32_t>(slices()),
                 golden_step(chunks.length / program_.shape().tile()), adders, sums_, status_, finishing...);
  }

  void run_round(std::uint64_t first_bin, std::uint64_t bins) {
    const Chunks parts = parts_of(bins);
    std::uint64_t first = 0;
    do {
      if (first != 0 && job_.is_exact())
        call_.launch(program_, "carry_bins", parts.count, bins, parts.length, sums_, status_);
      const std::uint64_t end = std::min(first + tuning_.segment, n_);
      add_segment(first, end, first_bin, bins);
      if (is_cpu_ && empties_private_bins()) {
        call_.launch(program_, "empty_private_bins", parts.count, bins, parts.length, sums_, status_,
                     private_words_, private_stride(), owners_of(end - first), private_bands());
      }
      first = end;
    } while (first < n_);

    // The first round sees every index, so it is the one to report a bad one.
    const FaultReport report = call_.report(first_bin == 0 ? job_.fault_kind() : FaultKind::none);
    if (const auto& kept = job_.kept) {
      call_.launch(program_, "keep_bins", parts.count, bins_, first_bin, bins, parts.length, sums_, status_,
                   kept->words, kept->first_limb, kept->end_limb, job_.given_sizes(), report);
    } else if (is_cpu_ && !empties_private_bins()) {
      call_.launch(program_, "finish_private_bins", parts.count, first_bin, bins, parts.length, sums_,
                   status_, private_words_, private_stride(), owners_of(n_), private_bands(), job_.add,
                   overflow_, job_.given_sizes(), report);
    } else {
      call_.launch(program_, "finish_bins", parts.count, first_bin, bins, sums_, status_, job_.add, overflow_,
                   job_.given_sizes(), report);
    }
  }

  Call& call_;
  const BinsTuning& tuning_;
  const ScatterAdd& job_;
  const bool is_cpu_;
  const std::uint64_t n_;
  const std::uint64_t bins_;
  const std::uint64_t round_bins_;
  const BinRoom room_;
  Program program_;
  const bool in_segments_;
  const bool in_one_launch_;
  Buffer sums_;
  Buffer status_;
  Buffer overflow_;
  Buffer private_words_;
};

}  // namespace

void add_privatized(Call& call, const ScatterAdd& job) { PrivatizedAdd(call, job).run(); }

}  // namespace cltally::detail
