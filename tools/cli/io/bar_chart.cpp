#include "io/bar_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "io/number_format.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

constexpr std::size_t least_bar_room = 10;

/// Six digits hide the noise in an edge such as 0.30000000000000004. More are used if edges differ by less.
std::vector<std::string> edge_labels(const std::vector<double>& edges) {
  std::vector<std::string> labels(edges.size());
  for (int digits = 6;; ++digits) {
    bool distinct = true;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      labels[i] = fmt::format("{:.{}g}", edges[i], digits);
      if (i > 0 && edges[i] != edges[i - 1] && labels[i] == labels[i - 1]) distinct = false;
    }
    if (distinct) return labels;
  }
}

std::string label_of(const Value& total) {
  std::string line;
  append_lines(line, total.type().scalar(), total.data(), 1);
  line.pop_back();
  return line;
}

std::vector<std::string> integer_labels(const Edges& edges) {
  std::vector<std::string> labels;
  for (std::uint64_t k = 0; k <= edges.bins(); ++k) labels.push_back(label_of(edges.at(k)));
  return labels;
}

std::size_t widest(const std::vector<std::string>& labels) {
  return std::ranges::max(labels, {}, &std::string::size).size();
}

/// Each total as a share of the greatest in size. One that is not finite gets no bar.
std::vector<double> shares_of(const std::vector<Value>& totals) {
  std::vector<double> shares;
  double greatest = 0;
  for (const Value& total : totals) {
    shares.push_back(std::isfinite(total.as<double>()) ? total.as<double>() : 0);
    greatest = std::max(greatest, std::abs(shares.back()));
  }
  for (double& share : shares) share = greatest > 0 ? share / greatest : 0;
  return shares;
}

}  // namespace

Terminal Terminal::current() {
  Terminal terminal{.shows_utf8 = system::terminal_shows_utf8()};
  terminal.columns = system::terminal_columns().value_or(terminal.columns);
  return terminal;
}

std::string bar_chart(const Edges& edges, const std::vector<Value>& totals, const Terminal& terminal) {
  const std::vector<std::string> ends =
      edges.type().is_float() ? edge_labels(edges.values()) : integer_labels(edges);
  std::vector<std::string> figures(totals.size());
  std::ranges::transform(totals, figures.begin(), label_of);
  const std::size_t end_width = widest(ends);
  const std::size_t figure_width = widest(figures);
  const std::size_t label_width = 2 * end_width + figure_width + std::string_view("[, )   ").size();

  // One column is spare, because the bars on either side of zero may both be rounded up.
  const std::size_t room = std::max(terminal.columns, label_width + least_bar_room) - label_width - 1;
  const std::vector<double> shares = shares_of(totals);
  const double left = std::max(-std::ranges::min(shares), 0.0);
  const double right = std::max(std::ranges::max(shares), 0.0);
  const auto length_of = [&](double share) -> std::size_t {
    if (share == 0) return 0;
    return std::max(std::lround(std::abs(share) / (left + right) * static_cast<double>(room)), 1L);
  };

  std::string chart;
  for (std::size_t bin = 0; bin < totals.size(); ++bin) {
    chart += fmt::format("[{:>{}}, {:>{}}{}  {:>{}}", ends[bin], end_width, ends[bin + 1], end_width,
                         bin + 1 == totals.size() ? ']' : ')', figures[bin], figure_width);
    const std::size_t length = length_of(shares[bin]);
    if (length > 0) chart.append(1 + length_of(left) - (shares[bin] < 0 ? length : 0), ' ');
    for (std::size_t cell = 0; cell < length; ++cell) chart += terminal.shows_utf8 ? "█" : "#";
    chart += '\n';
  }
  return chart;
}

}  // namespace cltally::cli
