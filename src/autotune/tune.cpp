// Varies one number at a time, and keeps a change only if it clearly beats the best so far.
#include "cltally/tune.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "autotune/workloads.hpp"
#include "cltally/cuda.hpp"
#include "launch/call.hpp"
#include "tuning/names.hpp"
#include "tuning/stored.hpp"

namespace cltally {
namespace detail {
namespace {

/// A candidate must take less than this share of the time, or noise would choose.
constexpr double clear_win = 0.96;
constexpr int rounds = 9;
constexpr std::uint64_t min_elements = 1U << 10U;

std::string joined(const std::string& list, const std::string& more) {
  return list + (list.empty() || more.empty() ? "" : ",") + more;
}

double seconds(const Workload& load, const Queue& queue) {
  const auto start = std::chrono::steady_clock::now();
  load.run(queue);
  queue.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The two take turns, so that a change of clock or load falls on both.
double time_ratio(const Workload& load, const Queue& candidate, const Queue& best) {
  std::vector<double> ratios(rounds);
  for (double& ratio : ratios) ratio = seconds(load, candidate) / seconds(load, best);
  std::sort(ratios.begin(), ratios.end());
  return ratios[rounds / 2];
}

class Search {
 public:
  explicit Search(const TuneOptions& options)
      : options_(options), queue_(options.queue), facts_(Call(queue_, {}).facts()) {}

  std::string run() {
    std::string file = prepare_tuning_file(facts_, queue_.path()).string();
    for (const Workload& load : workloads(queue_, elements())) {
      for (const std::string& name : load.numbers) vary(load, name);
    }
    store_tuning(facts_, queue_.path(), chosen_);
    return file;
  }

 private:
  [[nodiscard]] std::uint64_t elements() const {
    // There are five arrays of 4-byte elements, and a bincount wants room too.
    const std::uint64_t most = std::min(facts_.max_allocation / 4, facts_.device.memory_bytes / 64);
    const std::uint64_t usual = facts_.device.kind == DeviceKind::gpu ? 1U << 26U : 1U << 22U;
    const std::uint64_t wanted = options_.elements.value_or(std::min(usual, most));
    if (wanted < min_elements || wanted > most) {
      throw UsageError("elements: on this device it must be from " + std::to_string(min_elements) + " to " +
                       std::to_string(most));
    }
    return wanted;
  }

  [[nodiscard]] Tuning tuning(const Workload& load, const std::string& setting) const {
    return tuning_for(facts_, queue_.path(),
                      joined(joined("defaults", chosen_), joined(load.steering, setting)));
  }

  [[nodiscard]] Queue queue_with(const Tuning& numbers) const {
    const Path path = queue_.path();
    Queue queue =
        cuda_device(queue_) ? cuda_queue(cuda_stream(queue_), {.path = path}) : Queue(queue_.native(), path);
    Access::state(queue)->tuning = std::make_shared<Tuning>(numbers);
    return queue;
  }

  void vary(const Workload& load, const std::string& name) {
    Tuning start = tuning(load, "");
    const std::uint64_t first = *find_number(start, name);
    Queue best = queue_with(start);
    if (!load.is_right(best)) {
      throw DeviceError(facts_.device.name + " gives a wrong " + load.name + ". Run `cltally selftest`.");
    }
    std::string winner;
    double gain = 1;
    for (const std::uint64_t value : candidates_for(name)) {
      const std::string setting = name + "=" + std::to_string(value);
      Tuning numbers = tuning(load, setting);
      const bool fits_device = *find_number(numbers, name) == value;
      if (value == first || !fits_device) continue;
      const Queue candidate = queue_with(numbers);
      if (!passes(load, candidate, setting)) continue;
      // Twice, since the best of many single measurements is often just the luckiest.
      if (time_ratio(load, candidate, best) >= clear_win) continue;
      const double ratio = time_ratio(load, candidate, best);
      if (ratio >= clear_win) continue;
      best = candidate;
      winner = setting;
      gain *= ratio;
    }
    chosen_ = joined(chosen_, winner);
    say(load, winner.empty()
                  ? name + " stays " + std::to_string(first)
                  : winner + " takes " + std::to_string(std::lround(100 * gain)) + "% of the time");
  }

  [[nodiscard]] bool passes(const Workload& load, const Queue& candidate, const std::string& setting) const {
    try {
      if (load.is_right(candidate)) return true;
      say(load, setting + " gives a WRONG result, and is left out. Please report this.");
    } catch (const DeviceError&) {
      say(load, setting + " does not run on this device");
    }
    return false;
  }

  void say(const Workload& load, const std::string& text) const {
    if (options_.progress) options_.progress(load.name + ": " + text);
  }

  const TuneOptions& options_;
  const Queue queue_;
  const DeviceFacts facts_;
  std::string chosen_;
};

}  // namespace
}  // namespace detail

std::string tune(const TuneOptions& options) { return detail::Search(options).run(); }

std::string stored_tuning(const Queue& queue) {
  return detail::load_tuning(detail::Access::state(queue)->context->facts(), queue.path());
}

}  // namespace cltally
