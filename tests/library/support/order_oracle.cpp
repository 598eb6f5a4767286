#include "support/order_oracle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "support/oracle.hpp"

namespace cltally::test {
namespace {

bool is_below(Real a, Real b) { return !std::isnan(a) && (std::isnan(b) || a < b); }

/// Two parts of 32 bits each, whose products a Real holds.
std::array<Real, 2> halves(Real number) {
  int exponent = 0;
  const Real fraction = std::frexp(number, &exponent);
  const Real upper = std::ldexp(std::trunc(std::ldexp(fraction, 32)), exponent - 32);
  return {upper, number - upper};
}

void store_quantile(const std::vector<Real>& sorted, double q, HostArray& out, std::uint64_t cell) {
  if (sorted.empty() || std::isnan(sorted.back())) return out.set(cell, not_a_number);
  const double index = q * static_cast<double>(sorted.size() - 1);
  const double t = index - std::floor(index);
  const Real a = sorted[static_cast<std::size_t>(index)];
  const Real b = t == 0 ? a : sorted[static_cast<std::size_t>(index) + 1];
  if (std::isinf(a) || std::isinf(b)) return out.set(cell, a + b);
  ExactSum sum;
  sum.add(a);
  for (const Real weight : halves(t)) {
    for (const Real part : halves(b)) sum.add(part * weight);
    for (const Real part : halves(a)) sum.add(-part * weight);
  }
  sum.store(out, cell);
}

}  // namespace

Members rows_of(std::uint64_t outer, std::uint64_t length, std::uint64_t inner) {
  Members rows(outer * inner);
  for (std::uint64_t i = 0; i < outer * length * inner; ++i)
    rows[i / (length * inner) * inner + i % inner].push_back(i);
  return rows;
}

Members bins_of(const HostArray& index, std::uint64_t bins) {
  Members members(bins);
  for (std::uint64_t i = 0; i < index.size(); ++i) {
    if (index.at(i) >= 0 && index.at(i) < bins) members[index.bits(i)].push_back(i);
  }
  return members;
}

std::vector<std::uint64_t> order_of(const HostArray& values, const std::vector<std::uint64_t>& row,
                                    bool descending) {
  std::vector<Real> elements(row.size());
  std::ranges::transform(row, elements.begin(), [&](std::uint64_t i) { return values.at(i); });
  std::vector<std::uint64_t> order(row.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint64_t a, std::uint64_t b) {
    return descending ? is_below(elements[b], elements[a]) : is_below(elements[a], elements[b]);
  });
  return order;
}

HostArray exact_quantiles(const HostArray& values, const Members& segments, const std::vector<double>& q) {
  HostArray out(values.type().is_float() ? values.type() : Type(f64), q.size() * segments.size());
  for (std::size_t s = 0; s < segments.size(); ++s) {
    std::vector<Real> sorted;
    for (const std::uint64_t j : order_of(values, segments[s])) sorted.push_back(values.at(segments[s][j]));
    for (std::size_t k = 0; k < q.size(); ++k) store_quantile(sorted, q[k], out, k * segments.size() + s);
  }
  return out;
}

HostGroups groups_of(const HostArray& keys) {
  std::vector<Real> distinct;
  HostArray index(i64, keys.size());
  for (const std::uint64_t i : order_of(keys, rows_of(1, keys.size()).front())) {
    if (distinct.empty() || is_below(distinct.back(), keys.at(i))) distinct.push_back(keys.at(i) + 0);
    index.set(i, distinct.size() - 1);
  }
  return {numbers(keys.type(), distinct), index};
}

}  // namespace cltally::test
