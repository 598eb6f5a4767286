#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace cltally::check {

struct Span {
  std::size_t begin;
  std::size_t end;
};

/// A set of bytes, as runs. Call `tidy` between adding and asking.
class Spans {
 public:
  Spans() = default;
  Spans(std::size_t begin, std::size_t size) { add(begin, size); }

  void add(std::size_t begin, std::size_t size) {
    if (size == 0) return;
    if (!runs_.empty() && begin >= runs_.back().begin && begin <= runs_.back().end) {
      runs_.back().end = std::max(runs_.back().end, begin + size);
      return;
    }
    runs_.push_back({begin, begin + size});
    if (runs_.size() > 2 * tidy_runs_ + 64) tidy();
  }

  void tidy() {
    std::sort(runs_.begin(), runs_.end(), [](const Span& a, const Span& b) { return a.begin < b.begin; });
    tidy_runs_ = 0;
    for (const Span run : runs_) {
      if (tidy_runs_ > 0 && run.begin <= runs_[tidy_runs_ - 1].end) {
        runs_[tidy_runs_ - 1].end = std::max(runs_[tidy_runs_ - 1].end, run.end);
      } else {
        runs_[tidy_runs_++] = run;
      }
    }
    runs_.resize(tidy_runs_);
  }

  const std::vector<Span>& runs() const { return runs_; }
  bool empty() const { return runs_.empty(); }

  /// The first run of bytes that are in both.
  std::optional<Span> overlap(const Spans& other) const {
    for (auto a = runs_.begin(), b = other.runs_.begin(); a != runs_.end() && b != other.runs_.end();) {
      const Span both{std::max(a->begin, b->begin), std::min(a->end, b->end)};
      if (both.begin < both.end) return both;
      ++(a->end < b->end ? a : b);
    }
    return std::nullopt;
  }

  bool covers(const Spans& other) const {
    auto own = runs_.begin();
    return std::all_of(other.runs_.begin(), other.runs_.end(), [&](const Span& run) {
      while (own != runs_.end() && own->end < run.end) ++own;
      return own != runs_.end() && own->begin <= run.begin;
    });
  }

 private:
  std::vector<Span> runs_;
  std::size_t tidy_runs_ = 0;
};

}  // namespace cltally::check
