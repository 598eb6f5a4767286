#include "ops/bins/edges.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "cltally/error.hpp"
#include "cltally/extreme.hpp"
#include "core/support.hpp"
#include "core/types.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr std::uint64_t max_bins = 1U << 28U;

void require_bins(std::uint64_t bins) {
  if (bins == 0 || bins > max_bins)
    throw UsageError("bins: " + std::to_string(bins) + " is not from 1 to 2^28");
}

[[noreturn]] void fail_unsorted(std::size_t edge) {
  throw UsageError("edges: they are not sorted; edge " + std::to_string(edge) + " is below the one before");
}

/// Volatile keeps a product from fusing with a sum, which would round differently from NumPy.
double rounded_to(Type type, double number) {
  const volatile double stored = type == Scalar::f64 ? number : Value(number).to(type).as<double>();
  return stored;
}

/// Asking for memory takes no time, unlike filling it. An edge takes 8 bytes, its keys 16 and its bin 8.
void require_host_room(std::uint64_t bins) {
  constexpr std::uint64_t bin_bytes = 32;
  void* volatile room = ::operator new(bins* bin_bytes, std::nothrow);
  const bool has_room = room != nullptr;
  ::operator delete(room);
  if (has_room) return;
  throw DeviceError("bins: a histogram of " + std::to_string(bins) + " takes " +
                    std::to_string(bins * bin_bytes >> 20U) +
                    " MiB, which this process cannot have; use fewer bins");
}

/// The steps of numpy.linspace, each rounded to a float type.
std::vector<double> spaced(std::uint64_t bins, double low, double high, Type type) {
  require_bins(bins);
  require_host_room(bins);
  if (!std::isfinite(low) || !std::isfinite(high)) throw UsageError("range: its ends must be finite");
  if (low > high) throw UsageError("range: its low end is above its high end");
  const auto round = [type](double number) { return rounded_to(type, number); };
  if (low == high) {
    low = round(low - 0.5);
    high = round(high + 0.5);
  }
  // Halving is exact for ends so far apart that their distance overflows.
  const double scale = std::isfinite(round(high - low)) ? 1 : 2;
  const double distance = round(high / scale - low / scale);
  const double count = round(static_cast<double>(bins));
  if (std::isinf(count)) throw UsageError("bins: there are more than " + type.name() + " can count");
  const double step = round(distance / count);
  std::vector<double> values(bins + 1, high);
  for (std::uint64_t k = 0; k < bins; ++k) {
    const double steps = round(static_cast<double>(k));
    const double offset = round(step != 0 ? steps * step : round(steps / count) * distance);
    values[k] = std::min(round(offset + low / scale) * scale, high);
  }
  return values;
}

/// Negative, zero or positive as the nearest double is below, at or above the number.
int rounding_of(const Value& number) {
  if (number.type().is_float()) return 0;
  const auto rounded = number.as<double>();
  if (rounded >= (number.type().is_signed() ? 0x1p63 : 0x1p64)) return 1;
  return static_cast<int>(bits_of(Value(rounded).to(number.type())) - bits_of(number));
}

}  // namespace

Value EdgesState::at(std::uint64_t edge) const {
  return type.is_float() ? Value(values.at(edge)).to(type) : Value(type, &integers.at(edge));
}

std::uint64_t EdgesState::fingerprint_of(const Edges& edges) {
  const EdgesState& state = *edges.state_;
  std::string bytes(reinterpret_cast<const char*>(state.values.data()), state.values.size() * sizeof(double));
  for (std::size_t k = 0; k < state.integers.size(); ++k) {
    if (rounding_of(state.at(k)) != 0) bytes.append(std::to_string(state.integers[k])).push_back(' ');
  }
  return fingerprint(bytes);
}

SampleRange finite_range(const std::optional<Value>& least, const std::optional<Value>& greatest) {
  if (!least || !greatest) return {0.0, 1.0};
  if (!std::isfinite(least->as<double>()) || !std::isfinite(greatest->as<double>())) {
    throw UsageError("values: a NaN or an infinity leaves no finite range; give a range or the edges");
  }
  return {*least, *greatest};
}

Edges edges_around(std::uint64_t bins, const SampleRange& range) {
  // A 64-bit integer may round inwards, and must still have a bin.
  const auto low = range.low.as<double>();
  const auto high = range.high.as<double>();
  return Edges::even(bins, rounding_of(range.low) > 0 ? std::nextafter(low, -HUGE_VAL) : low,
                     rounding_of(range.high) < 0 ? std::nextafter(high, HUGE_VAL) : high);
}

}  // namespace detail

SampleRange sample_range(const Queue& queue, const AnyInput& values, const WaitList& after) {
  const auto least = min(queue, values, {.after = after});
  const std::optional<Value> greatest = max(queue, values, {.after = after}).get();
  return detail::finite_range(least.get(), greatest);
}

Edges::Edges(std::vector<double> values) : state_(std::make_shared<detail::EdgesState>()) {
  if (values.size() < 2) throw UsageError("edges: there must be two or more");
  detail::require_bins(values.size() - 1);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::isnan(values[k])) throw UsageError("edges: edge " + std::to_string(k) + " is NaN");
    if (k > 0 && values[k] < values[k - 1]) detail::fail_unsorted(k);
  }
  state_->values = std::move(values);
}

Edges Edges::even(std::uint64_t bins, double low, double high) {
  return Edges(detail::spaced(bins, low, high, Scalar::f64));
}

Edges Edges::spanning(const Queue& queue, const AnyInput& values, std::uint64_t bins, const WaitList& after) {
  detail::require_bins(bins);
  return detail::edges_around(bins, sample_range(queue, values, after));
}

Edges Edges::of(Type type, const void* values, std::uint64_t size) {
  detail::require_scalars(type, "edges");
  if (size > 1) detail::require_bins(size - 1);
  if (values == nullptr && size != 0) throw UsageError("edges: they are null");
  std::vector<double> doubles;
  std::vector<std::uint64_t> integers;
  const std::uint64_t sign = type.is_signed() ? std::uint64_t{1} << 63U : 0;
  for (std::uint64_t k = 0; k < size; ++k) {
    const void* edge = static_cast<const std::byte*>(values) + k * type.size();
    doubles.push_back(Value(type, edge).as<double>());
    if (type.is_float()) continue;
    integers.push_back(detail::widened(type, edge));
    if (k > 0 && (integers[k] ^ sign) < (integers[k - 1] ^ sign)) detail::fail_unsorted(k);
  }
  Edges edges(std::move(doubles));
  edges.state_->type = type;
  edges.state_->integers = std::move(integers);
  edges.state_->rounds_samples = true;
  return edges;
}

Edges Edges::linspace(std::uint64_t bins, const SampleRange& range) {
  const Type ends = range.low.type();
  const Type type = ends.is_float() && ends == range.high.type() ? ends : Scalar::f64;
  Edges edges(detail::spaced(bins, range.low.as<double>(), range.high.as<double>(), type));
  edges.state_->type = type;
  edges.state_->rounds_samples = true;
  return edges;
}

Edges Edges::for_samples(Type samples, std::uint64_t bins, const SampleRange& range) {
  detail::require_scalars(samples, "values");
  Edges edges = linspace(bins, range);
  detail::EdgesState& state = *edges.state_;
  state.type = samples.is_float() ? samples : Scalar::f64;
  for (double& edge : state.values) edge = detail::rounded_to(state.type, edge);
  if (std::ranges::adjacent_find(state.values) != state.values.end()) {
    throw UsageError("bins: " + state.type.name() + " cannot tell apart the edges of " +
                     std::to_string(bins) + " even bins in this range; use fewer bins, or give the edges");
  }
  if (!samples.is_float() && range.low.as<double>() != range.high.as<double>()) state.limits = range;
  return edges;
}

Type Edges::type() const noexcept { return state_->type; }
Value Edges::at(std::uint64_t edge) const {
  if (edge > bins()) throw UsageError("edge: there is no edge " + std::to_string(edge));
  return state_->at(edge);
}
const std::vector<double>& Edges::values() const noexcept { return state_->values; }

}  // namespace cltally
