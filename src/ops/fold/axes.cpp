#include "ops/fold/axes.hpp"

#include <algorithm>
#include <cstdlib>

namespace cltally::detail {

Axes::Axes(const Fold& fold) : terms(fold.terms) {
  const bool is_whole = fold.shape.empty();
  // An extremum's record is read through the position, which must then be the input's own.
  const bool looks_through = terms->layout && fold.delivery != Delivery::extremum &&
                             (is_whole || terms->layout->shape == fold.shape);
  if (is_whole && !looks_through) {
    length = terms->size;
    kept = {{1, 0, 0}};
    folded = {{length, 1, fold.is_scan ? 1 : 0}};
    return;
  }
  const Layout layout = looks_through ? *terms->layout : Layout{fold.shape, dense_strides(fold.shape)};
  if (looks_through) terms = terms->part("viewed");
  first = layout.first;
  out_first = fold.out_layout ? fold.out_layout->first : 0;

  std::int64_t dense_step = 1;
  for (std::size_t d = layout.shape.size(); d-- > 0;) {
    const bool is_folded = is_whole || fold.is_folded[d];
    const bool is_written = fold.is_scan || !is_folded;
    const std::int64_t out_step = fold.out_layout ? fold.out_layout->strides[d] : dense_step;
    (is_folded ? folded : kept).push_back({layout.shape[d], layout.strides[d], is_written ? out_step : 0});
    (is_folded ? length : results) *= layout.shape[d];
    if (is_written) dense_step *= static_cast<std::int64_t>(layout.shape[d]);
  }
  if (!fold.is_scan && !fold.is_operator() && !fold.finds_positions()) {
    turn_forwards(folded, first);
    sort_by_step(folded);
  }
  sort_by_step(kept);
  merge_axes(kept);
  merge_axes(folded);
  if (kept.empty()) kept = {{1, 0, 0}};
  if (folded.empty() || length == 0) folded = {{length, length == 0 ? 1 : 0, 0}};
}

bool Axes::is_across() const {
  constexpr std::uint64_t short_run = 16;
  if (kept[0].step == 0) return false;
  const bool has_short_runs = folded.size() > 1 && folded[0].length < short_run;
  return has_short_runs || folded[0].step == 0 || std::abs(kept[0].step) < std::abs(folded[0].step);
}

void Axes::define_ranks(Program& program) const {
  program.define({{"KEPT_RANK", shared_rank(kept)}, {"FOLDED_RANK", rank_class(folded)}});
}

std::vector<std::uint64_t> Axes::words() const {
  std::vector<std::uint64_t> words;
  words.reserve(4 + 3 * (shared_rank(kept) + rank_class(folded)));
  words.assign({first, out_first, results, length});
  append_axes(words, kept, shared_rank(kept));
  append_axes(words, folded, rank_class(folded));
  return words;
}

void append_axes(std::vector<std::uint64_t>& words, const std::vector<Axis>& axes, unsigned rank) {
  for (unsigned d = 0; d < rank; ++d) {
    const Axis axis = d < axes.size() ? axes[d] : Axis{1, 0};
    words.insert(words.end(), {std::max<std::uint64_t>(axis.length, 1), static_cast<std::uint64_t>(axis.step),
                               static_cast<std::uint64_t>(axis.out_step)});
  }
}

bool is_in_rows(const Fold& fold) {
  bool has_folded = false;
  for (std::size_t d = 0; d < fold.shape.size(); ++d) {
    if (fold.shape[d] == 1) continue;
    if (has_folded && !fold.is_folded[d]) return false;
    has_folded = has_folded || fold.is_folded[d];
  }
  return !fold.out_layout;
}

}  // namespace cltally::detail
