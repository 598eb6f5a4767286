// The right results of the operations that are built on bins. Most come down to a list of indices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cltally/col2im.hpp"
#include "cltally/scatter.hpp"
#include "support/host_array.hpp"

namespace cltally::test {

/// exact_bincount() for rows of `columns` cells.
[[nodiscard]] HostArray exact_rows(const HostArray& index, const HostArray& weights, std::uint64_t columns,
                                   HostArray start, int base = 0);
/// The rows of `columns` elements at these positions.
[[nodiscard]] HostArray rows_at(const HostArray& values, std::uint64_t columns, const HostArray& positions);
/// Each row of weights times its coefficient, rounded to their type.
[[nodiscard]] HostArray products(const HostArray& coefficients, const HostArray& weights);

struct ScatterRules {
  std::uint64_t bins;
  /// Counted in cells.
  std::uint64_t columns = 1;
  int base = 0;
  std::optional<Real> empty{};
  std::optional<Type> type{};
};

/// Indices out of range are dropped.
[[nodiscard]] HostArray exact_scatter(const HostArray& index, const HostArray& values, ScatterOp op,
                                      const ScatterRules& rules);
[[nodiscard]] std::string describe(ScatterOp op);

struct HostAxis {
  HostArray values;
  std::vector<double> edges;
};

/// Each sample's bin in a histogram, or -1.
[[nodiscard]] HostArray bins_of(const std::vector<HostAxis>& axes);

[[nodiscard]] std::uint64_t image_size(const std::vector<WindowAxis>& axes);
/// Where in the images each of col2im's values belongs, or -1 on the padding.
[[nodiscard]] HostArray window_positions(const std::vector<WindowAxis>& axes, std::uint64_t images,
                                         WindowLayout layout);

}  // namespace cltally::test
