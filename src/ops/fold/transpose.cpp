// A fold whose output has its axes in another order than its input, as that of a transposed view has.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "core/support.hpp"
#include "ops/fold/engines.hpp"

namespace cltally::detail {
namespace {

/// See transpose.cl.
struct Transposition {
  Axis along;
  std::vector<Axis> others;
  std::uint64_t columns = 1;

  /// `axes` is dense in the source, and has the innermost first.
  explicit Transposition(std::vector<Axis> axes) {
    merge_axes(axes);
    along = axes.at(0);
    others.assign(axes.begin() + 1, axes.end());
    std::ranges::sort(others, {}, [](const Axis& axis) { return std::abs(axis.out_step); });
    for (const Axis& axis : others)
      columns *= std::abs(axis.out_step) < std::abs(along.out_step) ? axis.length : 1;
  }
};

/// The numbers of the axes, from the outermost in memory. The folded ones keep their order among themselves.
std::vector<std::size_t> order_in_memory(const Fold& fold, const Layout& layout) {
  std::vector<std::size_t> order(layout.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t d) { return std::abs(layout.strides[d]); });
  std::size_t next = 0;
  for (std::size_t& d : order) {
    if (!fold.is_folded[d]) continue;
    while (!fold.is_folded[next]) ++next;
    d = next++;
  }
  return order;
}

bool scatters_results(const Call& call, const Fold& fold, const Transposition& job, std::uint64_t size) {
  // With more terms, the writing counts for little. With fewer columns, the writes stay close together.
  constexpr std::uint64_t most_terms = 64;
  constexpr std::uint64_t least_columns = 8;
  return size >= call.tuning().min_transposed && fold.terms->size / size <= most_terms &&
         job.columns >= least_columns;
}

/// Short kept axes that follow each other in the input can only be joined if they do so in the output too.
bool widens_strips(const Call& call, const Fold& fold, const Fold& sorted) {
  if (call.path() != Path::cpu || fold.terms->size < 16 * call.tuning().min_transposed) return false;
  const Axes given(fold);
  const std::uint64_t width = given.kept[0].length;
  return given.is_across() && width < call.tuning().block / 2 && Axes(sorted).kept[0].length > width;
}

void transpose(Call& call, const Transposition& job, const AnyArray& from, const AnyArray& to,
               std::uint64_t out_first) {
  constexpr std::uint64_t max_area = 4096;
  constexpr std::uint64_t least_height = 8;
  const std::uint64_t size = from.type().size();
  const std::uint64_t area = std::bit_floor(std::min(call.tuning().local_bytes / (2 * size + 2), max_area));
  // A square, unless one side is short.
  const std::uint64_t side = std::uint64_t{1} << (std::bit_width(area) / 2);
  const std::uint64_t tallest = std::max(side, area / std::bit_ceil(job.columns));
  const std::uint64_t height = std::min(std::bit_ceil(job.along.length), tallest);
  const std::uint64_t width = std::min(std::bit_ceil(job.columns), area / std::max(height, least_height));
  const std::uint64_t tiles_along = divide_up(job.along.length, height);
  const std::uint64_t tiles_across = divide_up(job.columns, width);
  const unsigned rank = shared_rank(job.others);

  Program program({.group = static_cast<unsigned>(call.tuning().across.group)});
  program.input("term", node_of(from)).output("result", {to});
  program.define({{"RANK", rank}, {"AREA", area}, {"MAX_WIDTH", area / least_height}})
      .file("fold/transpose.cl");
  std::vector<std::uint64_t> words = {out_first, job.columns, height, width, tiles_along, tiles_across};
  append_axes(words, {job.along}, 1);
  append_axes(words, job.others, rank);
  const std::uint64_t slabs = from.size() / job.along.length / job.columns;
  call.launch(program, "transpose", slabs * tiles_along * tiles_across, Words(words));
}

}  // namespace

bool try_in_memory_order(Call& call, const Fold& fold, const FoldOutputs& outputs) {
  const bool is_view = fold.terms->layout && fold.terms->layout->shape == fold.shape;
  const std::uint64_t size = fold.is_scan ? fold.terms->size : fold.slots;
  const Type type = outputs.result.type();
  if (fold.cuts != Cuts::axes || fold.delivery != Delivery::results || !(is_view || fold.out_layout) ||
      fold.terms->size < call.tuning().min_transposed || size < 2 || type.lanes() != 1 || type.is_struct())
    return false;

  const Layout layout = is_view ? *fold.terms->layout : Layout{fold.shape, dense_strides(fold.shape)};
  for (std::size_t d = 0; d < layout.shape.size(); ++d) {
    // A broadcast axis has no place in the order.
    if (layout.strides[d] == 0 && layout.shape[d] != 1) return false;
  }
  const std::vector<std::uint64_t> out_shape = fold.result_shape();
  const Layout out = fold.out_layout.value_or(Layout{out_shape, dense_strides(out_shape)});
  const std::vector<std::size_t> order = order_in_memory(fold, layout);
  std::vector<Axis> written;
  std::int64_t step = 1;
  for (std::size_t k = order.size(); k-- > 0; step *= static_cast<std::int64_t>(written.back().length))
    written.push_back({out_shape[order[k]], step, out.strides[order[k]]});
  const Transposition job(written);
  if (job.columns == 1) return false;

  Fold sorted = fold;
  Layout sorted_layout = layout;
  for (std::size_t k = 0; k < order.size(); ++k) {
    sorted.shape[k] = sorted_layout.shape[k] = layout.shape[order[k]];
    sorted_layout.strides[k] = layout.strides[order[k]];
    sorted.is_folded[k] = fold.is_folded[order[k]];
  }
  if (is_view) sorted.terms = view_node(fold.terms->part("viewed"), std::move(sorted_layout));
  sorted.out_layout.reset();
  sorted.in_place = false;
  if (!scatters_results(call, fold, job, size) && !widens_strips(call, fold, sorted)) return false;
  const AnyArray results = call.scratch_array(type, size);
  launch_lanes(call, sorted, {results});
  transpose(call, job, results, outputs.result, out.first);
  return true;
}

}  // namespace cltally::detail
