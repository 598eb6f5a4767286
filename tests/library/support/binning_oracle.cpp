#include "support/binning_oracle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "support/oracle.hpp"

namespace cltally::test {
namespace {

/// For each cell of the rows, the cell of the result that it goes to. A bad index stays out of range.
HostArray result_cells(const HostArray& index, std::uint64_t columns, std::uint64_t bins, int base) {
  HostArray cells = filled(i64, index.size() * columns, -1);
  for (std::uint64_t row = 0; row < index.size(); ++row) {
    const Real bin = index.at(row) - base;
    if (bin < 0 || bin >= static_cast<Real>(bins)) continue;
    for (std::uint64_t column = 0; column < columns; ++column) {
      cells.set_bits(row * columns + column, static_cast<std::uint64_t>(bin) * columns + column);
    }
  }
  return cells;
}

bool finds_position(ScatterOp op) { return op == ScatterOp::argmin || op == ScatterOp::argmax; }

Type scatter_type(Type values, ScatterOp op) {
  Scalar scalar = values.scalar();
  if (finds_position(op)) scalar = i64;
  if (op == ScatterOp::mean && !values.is_float()) scalar = f64;
  return values.lanes() == 1 ? Type(scalar) : Type(scalar, values.lanes());
}

Real empty_bin(Type values, ScatterOp op) {
  if (finds_position(op)) return -1;
  if (op == ScatterOp::mean) return not_a_number;
  if (values.is_float()) return op == ScatterOp::min ? infinity : -infinity;
  return op == ScatterOp::min ? largest(values.scalar()) : lowest(values.scalar());
}

std::optional<std::uint64_t> bin_between(const std::vector<double>& edges, Real x) {
  if (std::isnan(x) || x < edges.front() || x > edges.back()) return {};
  const auto above =
      std::partition_point(edges.begin(), edges.end() - 1, [=](Real edge) { return edge <= x; });
  return above - edges.begin() - 1;
}

std::uint64_t windows_on(const WindowAxis& axis) {
  std::uint64_t windows = 0;
  while (windows * axis.stride + (axis.window - 1) * axis.dilation < axis.image + 2 * axis.padding) ++windows;
  return windows;
}

/// The position in one image of an offset in a window, both numbered over all the axes.
std::optional<std::uint64_t> position_in_image(const std::vector<WindowAxis>& axes,
                                               const std::vector<std::uint64_t>& windows,
                                               std::uint64_t window, std::uint64_t offset) {
  std::uint64_t position = 0;
  std::uint64_t step = 1;
  for (std::size_t a = axes.size(); a-- > 0;) {
    const WindowAxis& axis = axes[a];
    const std::uint64_t padded = window % windows[a] * axis.stride + offset % axis.window * axis.dilation;
    if (padded < axis.padding || padded >= axis.padding + axis.image) return {};
    position += (padded - axis.padding) * step;
    step *= axis.image;
    window /= windows[a];
    offset /= axis.window;
  }
  return position;
}

}  // namespace

HostArray exact_rows(const HostArray& index, const HostArray& weights, std::uint64_t columns, HostArray start,
                     int base) {
  const HostArray cells = result_cells(index, columns, start.cells() / columns, base);
  return exact_bincount(cells, weights, std::move(start));
}

HostArray rows_at(const HostArray& values, std::uint64_t columns, const HostArray& positions) {
  return gathered(values, result_cells(positions, columns, values.size() / columns, 0));
}

HostArray products(const HostArray& coefficients, const HostArray& weights) {
  HostArray terms = weights;
  const std::uint64_t columns = weights.cells() / coefficients.size();
  for (std::uint64_t cell = 0; cell < terms.cells(); ++cell) {
    // Multiplying as Real would round a product of doubles twice. One of floats is exact as a double.
    terms.set(cell,
              static_cast<double>(coefficients.at(cell / columns)) * static_cast<double>(weights.at(cell)));
  }
  return terms;
}

HostArray exact_scatter(const HostArray& index, const HostArray& values, ScatterOp op,
                        const ScatterRules& rules) {
  const HostArray cells = result_cells(index, rules.columns, rules.bins, rules.base);
  std::map<std::uint64_t, std::vector<std::uint64_t>> sources;
  for (std::uint64_t i = 0; i < cells.size(); ++i) {
    if (cells.at(i) >= 0) sources[cells.bits(i)].push_back(i);
  }

  const Type type = rules.type.value_or(scatter_type(values.type(), op));
  HostArray out = filled(type, rules.bins * rules.columns / type.lanes(),
                         rules.empty.value_or(empty_bin(values.type(), op)));
  const End end = op == ScatterOp::min || op == ScatterOp::argmin ? End::low : End::high;
  ExactSum total;
  for (const auto& [cell, from] : sources) {
    HostArray members(values.type().scalar(), from.size());
    for (std::size_t i = 0; i < from.size(); ++i) members.set_bits(i, values.bits(from[i]));
    if (op == ScatterOp::mean) {
      total.clear();
      for (std::size_t i = 0; i < from.size(); ++i) total.add(members.at(i));
      total.store_mean(out, cell, from.size());
    } else if (finds_position(op)) {
      out.set_bits(cell, from[position_of(end, members)] / rules.columns);
    } else {
      out.set(cell, extreme_of(end, members).at(0));
    }
  }
  return out;
}

std::string describe(ScatterOp op) {
  constexpr std::array names{"min", "max", "argmin", "argmax", "mean"};
  return names.at(static_cast<std::size_t>(op));
}

HostArray bins_of(const std::vector<HostAxis>& axes) {
  HostArray index(i64, axes.front().values.size());
  for (std::uint64_t i = 0; i < index.size(); ++i) {
    std::uint64_t flat = 0;
    bool inside = true;
    for (const HostAxis& axis : axes) {
      const auto bin = bin_between(axis.edges, axis.values.at(i));
      inside = inside && bin;
      flat = flat * (axis.edges.size() - 1) + bin.value_or(0);
    }
    index.set(i, inside ? static_cast<Real>(flat) : -1);
  }
  return index;
}

std::uint64_t image_size(const std::vector<WindowAxis>& axes) {
  std::uint64_t size = 1;
  for (const WindowAxis& axis : axes) size *= axis.image;
  return size;
}

HostArray window_positions(const std::vector<WindowAxis>& axes, std::uint64_t images, WindowLayout layout) {
  std::vector<std::uint64_t> per_axis;
  std::uint64_t windows = 1;
  std::uint64_t offsets = 1;
  for (const WindowAxis& axis : axes) {
    per_axis.push_back(windows_on(axis));
    windows *= per_axis.back();
    offsets *= axis.window;
  }
  HostArray index = filled(i32, images * windows * offsets, -1);
  for (std::uint64_t i = 0; i < index.size(); ++i) {
    const std::uint64_t image = i / (windows * offsets);
    const std::uint64_t within = i % (windows * offsets);
    const auto position = layout == WindowLayout::by_window
                              ? position_in_image(axes, per_axis, within / offsets, within % offsets)
                              : position_in_image(axes, per_axis, within % windows, within / windows);
    if (position) index.set_bits(i, image * image_size(axes) + *position);
  }
  return index;
}

}  // namespace cltally::test
