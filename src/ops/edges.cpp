#include "ops/edges.hpp"

#include <algorithm>
#include <cmath>

#include "cltally/error.hpp"
#include "cltally/extreme.hpp"
#include "runtime/types.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr std::uint64_t max_bins = 1U << 28U;

void require_bins(std::uint64_t bins) {
  if (bins == 0 || bins > max_bins)
    throw UsageError("bins: " + std::to_string(bins) + " is not from 1 to 2^28");
}

/// As in kernels/operands/edge_bin.cl: keys rise with the numbers, and neighbouring numbers differ by 1.
std::int64_t key_of(const Value& number) {
  const Type type = number.type();
  const std::uint64_t bits = bits_of(number);
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size() - 1);
  if (type.is_float()) return static_cast<std::int64_t>(bits >= sign ? sign - bits : bits);
  if (type.is_signed()) return number.as<std::int64_t>();
  return static_cast<std::int64_t>(type.size() < 4 ? bits : bits - sign);
}

/// The key of the nearest number of the type at or above the edge, or at or below it. There may be none.
std::optional<std::int64_t> nearest_key(Type type, double edge, bool upwards) {
  if (type.is_float()) {
    const Value rounded = Value(edge).to(type);
    const auto value = rounded.as<double>();
    return key_of(rounded) + (upwards ? int{value < edge} : -int{value > edge});
  }
  const double end = std::ldexp(1.0, static_cast<int>(8 * type.size()) - int{type.is_signed()});
  const double least = type.is_signed() ? -end : 0;
  const double whole = upwards ? std::ceil(edge) : std::floor(edge);
  if (upwards ? whole >= end : whole < least) return std::nullopt;
  if (whole < end) return key_of(Value(std::max(whole, least)).to(type));
  return key_of(Value(greatest_integer(type)).to(type));
}

/// Each bin's first key and the next bin's, as far as the type has numbers to go in them. The last bin has
/// its own last key instead.
std::vector<std::int64_t> key_table(const std::vector<double>& edges, Type type) {
  std::vector<std::int64_t> keys;
  const std::optional<std::int64_t> last = nearest_key(type, edges.back(), false);
  for (std::size_t bin = 0; last && bin + 1 < edges.size(); ++bin) {
    const std::optional<std::int64_t> first = nearest_key(type, edges[bin], true);
    if (!first || *first > *last) break;
    if (!keys.empty()) keys.back() = *first;
    keys.insert(keys.end(), {*first, *last});
  }
  return keys.empty() ? std::vector<std::int64_t>{1, 0} : keys;
}

AnyArray upload_table(const Queue& queue, const std::vector<double>& edges, Type type) {
  const std::vector<std::int64_t> keys = key_table(edges, type);
  if (type.size() == 8) return AnyArray::copy(queue, {Scalar::i64, 2}, keys.data(), keys.size() / 2);
  const std::vector<std::int32_t> narrow(keys.begin(), keys.end());
  return AnyArray::copy(queue, {Scalar::i32, 2}, narrow.data(), narrow.size() / 2);
}

}  // namespace

Node EdgesState::bin_node(const Queue& queue, const Edges& edges, const Node& samples) {
  EdgesState& state = *edges.state_;
  const std::scoped_lock lock(state.mutex);
  const std::pair key(queue.context(), samples->type.scalar());
  if (!state.tables.contains(key))
    state.tables.emplace(key, upload_table(queue, state.values, samples->type));
  const AnyArray& table = state.tables.at(key);
  const double scale = static_cast<double>(edges.bins()) / (state.values.back() - state.values.front());
  return std::make_shared<const InputNode>(
      InputNode{.file = "operands/edge_bin.cl",
                .type = Scalar::u32,
                .size = samples->size,
                .parts = {{"source", samples}},
                .arguments = {{"keys", table},
                              {"last_bin", Value(static_cast<std::uint32_t>(table.size() - 1))},
                              {"origin", Value(state.values.front()).to(Scalar::f32)},
                              {"scale", Value(scale).to(Scalar::f32)}}});
}

}  // namespace detail

Edges::Edges(std::vector<double> values) : state_(std::make_shared<detail::EdgesState>()) {
  if (values.size() < 2) throw UsageError("edges: there must be two or more");
  detail::require_bins(values.size() - 1);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::isnan(values[k])) throw UsageError("edges: edge " + std::to_string(k) + " is NaN");
    if (k > 0 && values[k] < values[k - 1]) {
      throw UsageError("edges: they are not sorted; edge " + std::to_string(k) + " is below the one before");
    }
  }
  state_->values = std::move(values);
}

Edges Edges::even(std::uint64_t bins, double low, double high) {
  detail::require_bins(bins);
  if (!std::isfinite(low) || !std::isfinite(high)) throw UsageError("range: its ends must be finite");
  if (low > high) throw UsageError("range: its low end is above its high end");
  if (low == high) {
    low -= 0.5;
    high += 0.5;
  }
  // Halving is exact for ends so far apart that their distance overflows.
  const double scale = std::isfinite(high - low) ? 1 : 2;
  const double step = (high / scale - low / scale) / static_cast<double>(bins);
  std::vector<double> values(bins + 1, high);
  for (std::uint64_t k = 0; k < bins; ++k) {
    // Volatile keeps the product from fusing with the sum, which would round differently from NumPy.
    const volatile double offset = static_cast<double>(k) * step;
    values[k] = std::min((offset + low / scale) * scale, high);
  }
  return Edges(std::move(values));
}

Edges Edges::spanning(const Queue& queue, const AnyInput& values, std::uint64_t bins, const WaitList& after) {
  detail::require_bins(bins);
  const auto least = min(queue, values, {.after = after});
  const std::optional<Value> high = max(queue, values, {.after = after}).get();
  const std::optional<Value> low = least.get();
  if (!low || !high) return even(bins, 0, 1);
  if (!std::isfinite(low->as<double>()) || !std::isfinite(high->as<double>())) {
    throw UsageError("values: they hold a NaN or an infinity, so their range is not finite; give the edges");
  }
  // A 64-bit integer may round inwards, and must still have a bin.
  const auto outwards = [](const Value& end, bool is_low) {
    const auto value = end.as<double>();
    const auto key = detail::nearest_key(end.type(), value, is_low);
    return key == detail::key_of(end) || (key && (*key < detail::key_of(end)) == is_low)
               ? value
               : std::nextafter(value, is_low ? -HUGE_VAL : HUGE_VAL);
  };
  return even(bins, outwards(*low, true), outwards(*high, false));
}

const std::vector<double>& Edges::values() const noexcept { return state_->values; }

}  // namespace cltally
