#include <algorithm>
#include <cmath>

#include "core/types.hpp"
#include "launch/queue_state.hpp"
#include "ops/edges.hpp"

namespace cltally::detail {
namespace {

/// Holds every integer of every type, and numbers beyond them all.
__extension__ using Whole = __int128;

/// As in kernels/operands/edge_bin.cl: keys rise with the numbers, and neighbouring numbers differ by 1.
std::int64_t key_of_float(const Value& number) {
  const std::uint64_t bits = bits_of(number);
  const std::uint64_t sign = std::uint64_t{1} << (8 * number.type().size() - 1);
  return static_cast<std::int64_t>(bits >= sign ? sign - bits : bits);
}

std::int64_t key_of_integer(Type type, Whole number) {
  const bool is_shifted = !type.is_signed() && type.size() >= 4;
  return static_cast<std::int64_t>(is_shifted ? number - (Whole{1} << (8 * type.size() - 1)) : number);
}

/// The least integer that counts as at or above the edge.
Whole ceiling(double edge, bool rounds_samples) {
  const double whole = std::ceil(std::clamp(edge, -0x1p65, 0x1p65));
  if (!rounds_samples) return static_cast<Whole>(whole);
  const auto gap = static_cast<Whole>(whole - std::nextafter(whole, -HUGE_VAL));
  const Whole halfway = static_cast<Whole>(whole) - gap / 2;
  return static_cast<double>(halfway) < whole ? halfway + 1 : halfway;
}

Whole nearest_integer(const Value& edge, bool upwards, bool rounds_samples) {
  if (!edge.type().is_float())
    return edge.type().is_signed() ? Whole{edge.as<std::int64_t>()} : Whole{edge.as<std::uint64_t>()};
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
  const Whole greatest = greatest_integer(type);
  const Whole least = type.is_signed() ? -greatest - 1 : 0;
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

}  // namespace

Node EdgesState::bin_node(const Queue& queue, const Edges& edges, const Node& samples) {
  EdgesState& state = *edges.state_;
  const std::scoped_lock lock(state.mutex);
  const std::pair key(Access::state(queue)->context->backend().context(), samples->type.scalar());
  if (!state.tables.contains(key)) state.tables.emplace(key, upload_table(queue, state, samples->type));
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

}  // namespace cltally::detail
