#include <algorithm>
#include <cmath>
#include <compare>

#include "core/types.hpp"
#include "launch/queue_state.hpp"
#include "ops/bins/edges.hpp"

namespace cltally::detail {
namespace {

/// Holds every integer of every type, and numbers beyond them all.
struct Whole {
  /// `high` * 2^32 + `low`.
  static Whole of(std::int64_t high, std::int64_t low) { return {high + (low >> 32), low & 0xffffffff}; }
  template <class Integer>
  static Whole of(Integer number) {
    return of(static_cast<std::int64_t>(number >> 32), static_cast<std::int64_t>(number & 0xffffffff));
  }

  Whole operator-() const { return of(-high, -low); }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of a defaulted comparison for a pointer.
  auto operator<=>(const Whole&) const = default;

  std::int64_t high;
  std::int64_t low;
};

/// As in src/ops/bins/operands/edge_bin.cl: keys rise with the numbers, and neighbouring numbers differ by 1.
std::int64_t key_of_float(const Value& number) {
  const std::uint64_t bits = bits_of(number);
  const std::uint64_t sign = std::uint64_t{1} << (8 * number.type().size() - 1);
  return static_cast<std::int64_t>(bits >= sign ? sign - bits : bits);
}

std::int64_t key_of_integer(Type type, Whole number) {
  const bool is_shifted = !type.is_signed() && type.size() >= 4;
  const std::uint64_t bits = (static_cast<std::uint64_t>(number.high) << 32U) + number.low;
  return static_cast<std::int64_t>(is_shifted ? bits - (std::uint64_t{1} << (8 * type.size() - 1)) : bits);
}

/// The least integer that counts as at or above the edge.
Whole ceiling(double edge, bool rounds_samples) {
  const double whole = std::ceil(std::clamp(edge, -0x1p65, 0x1p65));
  // Integers round up to it from halfway to the double before, and at halfway itself if the tie goes its way.
  const double half_gap = rounds_samples ? std::floor((whole - std::nextafter(whole, -HUGE_VAL)) / 2) : 0;
  const double reach = whole - half_gap < whole ? half_gap - 1 : half_gap;
  const double high = std::floor(whole / 0x1p32);
  return Whole::of(static_cast<std::int64_t>(high), static_cast<std::int64_t>(whole - high * 0x1p32 - reach));
}

Whole nearest_integer(const Value& edge, bool upwards, bool rounds_samples) {
  if (!edge.type().is_float())
    return edge.type().is_signed() ? Whole::of(edge.as<std::int64_t>()) : Whole::of(edge.as<std::uint64_t>());
  return upwards ? ceiling(edge.as<double>(), rounds_samples) : -ceiling(-edge.as<double>(), rounds_samples);
}

/// The key of the nearest number of the type at or above the edge, or at or below it. There may be none.
std::optional<std::int64_t> nearest_key(Type type, const Value& edge, bool upwards, bool rounds_samples) {
  if (type.is_float()) {
    const auto exact = edge.as<double>();
    const Value rounded = Value(exact).to(type);
    const auto value = rounded.as<double>();
    return key_of_float(rounded) + (upwards ? int{value < exact} : -int{value > exact});
  }
  const Whole greatest = Whole::of(greatest_integer(type));
  const Whole least = type.is_signed() ? Whole::of(-greatest.high, -greatest.low - 1) : Whole{};
  const Whole whole = nearest_integer(edge, upwards, rounds_samples);
  if (upwards ? whole > greatest : whole < least) return std::nullopt;
  return key_of_integer(type, std::clamp(whole, least, greatest));
}

/// Each bin's first key and the next bin's, as far as the type has numbers to go in them. The last bin has
/// its own last key instead.
std::vector<std::int64_t> key_table(const EdgesState& edges, Type type) {
  const std::size_t bins = edges.values.size() - 1;
  const SampleRange limits = edges.limits.value_or(SampleRange{edges.at(0), edges.at(bins)});
  std::vector<std::int64_t> keys;
  const auto last = nearest_key(type, limits.high, false, edges.rounds_samples);
  for (std::size_t bin = 0; last && bin < bins; ++bin) {
    const auto first = nearest_key(type, bin == 0 ? limits.low : edges.at(bin), true, edges.rounds_samples);
    if (!first || *first > *last) break;
    if (!keys.empty()) keys.back() = *first;
    keys.insert(keys.end(), {*first, *last});
  }
  return keys.empty() ? std::vector<std::int64_t>{1, 0} : keys;
}

AnyArray upload_table(const Queue& queue, const EdgesState& edges, Type type) {
  const std::vector<std::int64_t> keys = key_table(edges, type);
  if (type.size() == 8) return AnyArray::copy(queue, {Scalar::i64, 2}, keys.data(), keys.size() / 2);
  const std::vector<std::int32_t> narrow(keys.begin(), keys.end());
  return AnyArray::copy(queue, {Scalar::i32, 2}, narrow.data(), narrow.size() / 2);
}

/// Half a bin, less how far the edges are from even and a bound on the error of the device's guess.
double reach_of(const std::vector<double>& edges, double scale) {
  const double largest = std::max(std::abs(edges.front()), std::abs(edges.back()));
  if (!(largest < 0x1p120 && scale > 0x1p-120 && scale < 0x1p120)) return 0;
  double uneven = 0;
  for (std::size_t k = 0; k < edges.size(); ++k)
    uneven = std::max(uneven, std::abs((edges[k] - edges.front()) * scale - static_cast<double>(k)));
  return 0.5 - uneven - 0x1p-21 * (largest * scale + static_cast<double>(edges.size())) - 0x1p-124 * scale;
}

}  // namespace

Node EdgesState::bin_node(const Queue& queue, const Edges& edges, const Node& samples) {
  EdgesState& state = *edges.state_;
  const std::scoped_lock lock(state.mutex);
  const std::pair key(Access::state(queue)->context->backend().context(), samples->type.scalar());
  const double scale = static_cast<double>(edges.bins()) / (state.values.back() - state.values.front());
  if (state.tables.empty()) state.reach = reach_of(state.values, scale);
  if (!state.tables.contains(key)) state.tables.emplace(key, upload_table(queue, state, samples->type));
  const AnyArray& table = state.tables.at(key);
  return std::make_shared<const InputNode>(
      InputNode{.file = "bins/operands/edge_bin.cl",
                .type = Scalar::u32,
                .size = samples->size,
                .parts = {{"source", samples}},
                .arguments = {{"keys", table},
                              {"last_bin", Value(static_cast<std::uint32_t>(table.size() - 1))},
                              {"origin", Value(state.values.front()).to(Scalar::f32)},
                              {"scale", Value(scale).to(Scalar::f32)},
                              {"reach", Value(state.reach).to(Scalar::f32)}}});
}

}  // namespace cltally::detail
