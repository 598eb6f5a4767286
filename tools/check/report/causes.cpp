#include "check/report/causes.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

namespace cltally::check {
namespace {

bool quotes(const Finding& finding, const Excerpt& excerpt) {
  return std::any_of(finding.excerpts.begin(), finding.excerpts.end(), [&](const Excerpt& own) {
    return own.line == excerpt.line && own.file == excerpt.file;
  });
}

bool share_a_line(const Finding& a, const Finding& b) {
  return std::any_of(b.excerpts.begin(), b.excerpts.end(),
                     [&](const Excerpt& e) { return !e.is_call && quotes(a, e); });
}

/// Several kernels may call one helper, or be made from one text.
bool same_text(const Finding& a, const Finding& b) {
  const auto text_of = [](const Finding& f) { return f.excerpts.front().text; };
  return a.line() != 0 && b.line() != 0 && text_of(a) == text_of(b) && !text_of(a).empty() &&
         a.excerpts.front().column == b.excerpts.front().column && a.cause == b.cause;
}

/// One buffer that is too small, unwritten or has the wrong flags troubles every kernel that gets it.
bool same_buffer(const Finding& a, const Finding& b) {
  return a.buffer != 0 && a.buffer == b.buffer && a.cause == b.cause && a.device == b.device &&
         (a.kind != Kind::out_of_bounds || a.indices.low == b.indices.low);
}

/// A generator writes kernels that differ in some lines, as an FFT and its inverse do.
bool share_a_text(const Finding& a, const Finding& b) {
  return std::any_of(a.excerpts.begin(), a.excerpts.end(), [&](const Excerpt& own) {
    return !own.text.empty() && std::any_of(b.excerpts.begin(), b.excerpts.end(),
                                            [&](const Excerpt& other) { return other.text == own.text; });
  });
}

bool same_cause(const Finding& a, const Finding& b) {
  if (a.cause == local_fence_cause && b.cause == local_fence_cause)
    return a.kernel == b.kernel || share_a_text(a, b);
  if (a.kind == b.kind && a.is_warning == b.is_warning && same_buffer(a, b)) return true;
  if (a.kind != b.kind || a.is_warning != b.is_warning || a.variable != b.variable) return false;
  if (same_text(a, b)) return true;
  if (a.kernel != b.kernel) return false;
  if (!a.cause.empty() && a.cause == b.cause) return true;
  // One missing barrier or atomic makes several pairs of lines race, and those pairs overlap.
  if (a.kind == Kind::race && !a.is_warning) return share_a_line(a, b);
  return a.cause == b.cause && a.summary == b.summary && a.line() == b.line();
}

void absorb(Finding& into, const Finding& other) {
  const bool same_source =
      into.kernel == other.kernel && (into.line() == other.line() || !same_text(into, other));
  for (const Excerpt& excerpt : other.excerpts) {
    if (same_source && !quotes(into, excerpt)) into.excerpts.push_back(excerpt);
  }
  if (into.device != other.device) return;  // Counts and ranges describe one run.
  into.count += other.count;
  if (into.variable != other.variable && into.cause == local_fence_cause) return;
  into.indices.include(other.indices);
  for (std::size_t axis = 0; axis < into.work_items.size(); ++axis) {
    into.work_items[axis].include(other.work_items[axis]);
  }
}

void merge(std::vector<Finding>& findings, bool across_kernels) {
  for (std::size_t kept = 0; kept < findings.size(); ++kept) {
    Finding& into = findings[kept];
    std::set<std::string> others;
    for (std::size_t at = kept + 1; at < findings.size(); ++at) {
      const Finding& other = findings[at];
      if ((!across_kernels && other.kernel != into.kernel) || !same_cause(into, other)) continue;
      if (across_kernels ? other.kernel != into.kernel : other.variable != into.variable)
        others.insert(across_kernels ? other.kernel : other.variable);
      absorb(into, other);
      findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(at));
      at = kept;  // The lines just gained may link findings that were passed over.
    }
    others.erase("");
    if (others.empty()) continue;
    into.why += fmt::format(" The same happens {} {}.",
                            !across_kernels      ? "to"
                            : others.size() == 1 ? "in kernel"
                                                 : "in kernels",
                            fmt::join(others, ", "));
  }
}

/// A faulty index may land anywhere, and leaves its proper place unwritten.
bool is_spoiled(const Finding& effect, const Finding& cause) {
  return effect.kernel == cause.kernel && effect.device == cause.device &&
         cause.spoils.contains(effect.variable) &&
         (effect.kind == Kind::out_of_bounds || effect.kind == Kind::race ||
          effect.kind == Kind::unwritten_output);
}

bool follows_from(const Finding& effect, const Finding& cause) {
  if (effect.kernel != cause.kernel || effect.device != cause.device) return false;
  if (effect.is_warning && !cause.is_warning && effect.kind == cause.kind &&
      effect.variable == cause.variable) {
    return share_a_line(cause, effect) || cause.cause == "whole job";
  }
  if (cause.kind == Kind::barrier_divergence) {
    // A barrier that only some reach orders nothing, and the others skip their share of the local array.
    const bool past_barrier = std::any_of(effect.excerpts.begin(), effect.excerpts.end(),
                                          [&](const Excerpt& e) { return e.line >= cause.line(); });
    return (effect.kind == Kind::race || effect.kind == Kind::uninitialized) && effect.in_local_memory &&
           past_barrier;
  }
  if (cause.kind == Kind::out_of_bounds && effect.kind == Kind::unwritten_output) {
    // An index that is shifted leaves as many elements unwritten at one end as it overruns at the other.
    return effect.variable == cause.variable &&
           (cause.indices.empty() ||
            effect.indices.high - effect.indices.low == cause.indices.high - cause.indices.low);
  }
  return false;
}

}  // namespace

std::vector<Finding> one_per_cause(const std::vector<Finding>& all) {
  std::vector<Finding> findings;
  for (const Finding& finding : all) {
    const auto spoils = [&](const Finding& cause) { return is_spoiled(finding, cause); };
    if (std::none_of(all.begin(), all.end(), spoils)) findings.push_back(finding);
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    const auto rank = [](const Finding& f) {
      return std::tuple(f.is_warning, f.kind, !f.device.empty(), f.sequence);
    };
    return rank(a) < rank(b);
  });

  // A kernel's findings are merged first, since only then do they compare with another's.
  merge(findings, false);
  merge(findings, true);

  std::vector<Finding> causes;
  for (const Finding& finding : findings) {
    const auto explains = [&](const Finding& cause) { return follows_from(finding, cause); };
    if (std::none_of(causes.begin(), causes.end(), explains)) causes.push_back(finding);
  }
  return causes;
}

}  // namespace cltally::check
