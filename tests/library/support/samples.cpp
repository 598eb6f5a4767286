#include "support/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <set>
#include <string_view>
#include <utility>

namespace cltally::test {
namespace {

// Only the engine's raw output is used: the standard's distributions differ between libraries.
using Random = std::mt19937_64;

int between(Random& random, int low, int high) {
  return low + static_cast<int>(random() % static_cast<std::uint64_t>(high - low + 1));
}

/// Either sign, with every significant bit random.
Real with_exponent(Random& random, FloatFormat format, int exponent) {
  const std::uint64_t significand = (random() | (std::uint64_t{1} << 63)) >> (64 - format.digits);
  const Real magnitude = std::ldexp(static_cast<Real>(significand), exponent + 1 - format.digits);
  return random() % 2 == 0 ? magnitude : -magnitude;
}

Real next_float(Random& random, Spread spread, const HostArray& so_far, std::uint64_t cell) {
  const FloatFormat format = format_of(so_far.type().scalar());
  const int bottom = format.min_exponent();
  const int top = format.max_exponent - 8;
  const auto within = [&](int low, int high) {
    return with_exponent(random, format, between(random, low, high));
  };
  switch (spread) {
    case Spread::narrow:
      return within(-3, 1);
    case Spread::wide:
      return within(-format.max_exponent / 3, format.max_exponent / 3);
    case Spread::full:
      return within(bottom, top);
    case Spread::outliers:
      return random() % 701 == 0 ? within(bottom, top) : within(-3, 1);
    case Spread::growing: {
      const std::uint64_t climbed = static_cast<std::uint64_t>(top - bottom) * cell / so_far.cells();
      return with_exponent(random, format, bottom + static_cast<int>(climbed));
    }
    case Spread::saturated:
      return (2 - two_to(1 - format.digits)) / 16;
    default:
      break;
  }
  const std::uint64_t third = so_far.size() / 3 * so_far.type().lanes();
  if (cell < third) return within(bottom, format.max_exponent);
  return cell < 2 * third ? -so_far.at(cell - third) : within(bottom, bottom + format.digits + 2);
}

/// The carrying spreads, for one lane.
class CarryingTerms {
 public:
  CarryingTerms(Scalar type, std::uint64_t size, Random& random) : random_(random), terms_(size) {
    if (Type(type).is_float()) {
      const FloatFormat format = format_of(type);
      lowest_ = format.min_exponent();
      highest_ = std::max(format.max_exponent - 30, 1);
      digits_ = format.digits;
    } else {
      highest_ = std::min(8 * static_cast<int>(Type(type).size()) - 3, 33);
      digits_ = std::min(highest_, 24);
      one_ = digits_;
    }
  }

  std::vector<Real> make(Spread spread) {
    if (spread == Spread::limb_edges) {
      const int edge = random_() % 2 == 0 ? 0 : 32 * between(random_, -2, 2);
      for (Real& term : terms_) term = at_edge(edge);
    } else if (spread == Spread::sparse || spread == Spread::sparse_wide) {
      scatter_few(spread == Spread::sparse_wide);
    } else if (spread == Spread::vanishing) {
      vanish();
    } else {
      tie(spread == Spread::near_ties);
    }
    return terms_;
  }

 private:
  [[nodiscard]] Real power(int exponent) const { return two_to(std::clamp(exponent, lowest_, highest_)); }

  Real at_edge(int edge) {
    constexpr std::array factors{1, 1, 1, 1, 3, -1, -1, 2};
    const int factor = factors.at(random_() % factors.size());
    return factor * power(edge - (random_() % 4 == 0 ? between(random_, 0, 2) : 1));
  }

  void scatter_few(bool far_apart) {
    // Later chunks then have nothing but the carry to tell them which places are in use.
    const std::size_t span = std::max<std::size_t>(terms_.size() * between(random_, 2, 4) / 4, 1);
    for (int left = 4 << between(random_, 0, 3); left > 0 && !terms_.empty(); --left) {
      const int edge = far_apart ? 32 * between(random_, -3, 2) : 0;
      terms_[random_() % span] = random_() % 4 != 0 ? power(edge - 1) : at_edge(edge);
    }
  }

  void vanish() {
    for (std::size_t first = 0; first + 2 <= terms_.size();) {
      const std::size_t most = std::max<std::size_t>((terms_.size() - first) >> between(random_, 1, 6), 1);
      const std::size_t length = 1 + random_() % most;
      const int exponent = one_ + between(random_, -40, 8);
      for (std::size_t k = 0; k < length; ++k) {
        const int place = std::clamp(exponent - digits_, lowest_, std::max(highest_ - digits_, lowest_));
        terms_[first + k] = static_cast<Real>(random_() >> (64 - digits_)) * two_to(place);
        terms_[first + length + k] = -terms_[first + k];
      }
      first += 2 * length;
    }
  }

  void tie(bool with_tiny) {
    const Real half_step = two_to(one_ - digits_);
    Real next_one = two_to(one_);
    Real owed = 0;
    for (Real& term : terms_) {
      const std::uint64_t choice = random_() % 16;
      if (choice < 2 || &term == terms_.data()) {
        term = std::exchange(next_one, -next_one);
      } else if (choice == 2 && with_tiny) {
        const Real tiny = power(one_ - digits_ - between(random_, 1, 100));
        term = owed != 0 ? owed : (random_() % 2 == 0 ? tiny : -tiny);
        owed -= term;
      } else {
        // These drift upwards, so that a long sum lies above 1, where they are half-steps.
        term = choice < 10 ? half_step : (choice < 15 ? -half_step : 0);
      }
    }
    // The total is then above 1 too.
    if (next_one > 0 && !terms_.empty()) terms_.back() = terms_.back() < -half_step ? 0 : next_one;
  }

  Random& random_;
  std::vector<Real> terms_;
  /// Exponents: of the least and greatest power to use, and of what stands for 1.
  int lowest_ = 0;
  int highest_;
  int one_ = 0;
  int digits_;
};

HostArray carrying_sample(Type type, std::uint64_t size, Spread spread, std::uint64_t seed) {
  Random random(seed);
  const Real sign = seed % 2 == 0 ? -1 : 1;
  HostArray array(type, size);
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const std::vector<Real> terms = CarryingTerms(type.scalar(), size, random).make(spread);
    for (std::uint64_t i = 0; i < size; ++i)
      array.set(i * type.lanes() + lane, type.is_signed() ? sign * terms[i] + 0 : std::abs(terms[i]));
  }
  return array;
}

}  // namespace

std::string describe(Spread spread) {
  constexpr std::array names{"narrow",    "wide",       "full",       "outliers", "growing",
                             "saturated", "cancelling", "limb edges", "sparse",   "sparse and wide",
                             "vanishing", "ties",       "near ties"};
  return names.at(static_cast<std::size_t>(spread));
}

std::string describe(Skew skew) {
  constexpr std::array names{"uniform", "zipf", "sorted", "last bin"};
  return names.at(static_cast<std::size_t>(skew));
}

std::string describe(Conversion conversion) {
  return Type(conversion.terms).name() + " to " + Type(conversion.total).name();
}

HostArray sample(Type type, std::uint64_t size, Spread spread, std::uint64_t seed) {
  if (!type.is_float() && spread == Spread::saturated) return filled(type, size, largest(type.scalar()));
  if (spread >= Spread::limb_edges) return carrying_sample(type, size, spread, seed);
  Random random(seed);
  HostArray array(type, size);
  for (std::uint64_t cell = 0; cell < array.cells(); ++cell) {
    if (type.is_float()) {
      array.set(cell, next_float(random, spread, array, cell));
    } else if (spread == Spread::narrow) {
      array.set(cell, between(random, type.is_signed() ? -100 : 0, 100));
    } else {
      array.set_bits(cell, random());
    }
  }
  return array;
}

HostArray sample_indices(Scalar type, std::uint64_t size, std::uint64_t bins, Skew skew, int base,
                         std::uint64_t seed) {
  Random random(seed);
  HostArray index(type, size);
  for (std::uint64_t i = 0; i < size; ++i) {
    std::uint64_t bin = bins - 1;
    if (skew == Skew::uniform) bin = random() % bins;
    if (skew == Skew::sorted) bin = i * bins / size;
    if (skew == Skew::zipf) {
      const double fraction = std::ldexp(static_cast<double>(random() >> 11), -53);
      bin = std::min(bin, static_cast<std::uint64_t>(std::pow(static_cast<double>(bins + 1), fraction)) - 1);
    }
    index.set_bits(i, bin + static_cast<std::uint64_t>(base));
  }
  return index;
}

std::vector<HostArray> hard_sums(Scalar type) {
  const FloatFormat format = format_of(type);
  const Real big = largest(type);
  const Real tiny = two_to(format.min_exponent());
  const Real least_normal = two_to(1 - format.max_exponent);
  const Real half_step = two_to(-format.digits);
  const Real half_step_of_big = two_to(format.max_exponent - format.digits);
  const std::vector<std::vector<Real>> lists{
      {1, half_step},
      {1 + 2 * half_step, half_step},
      {1, half_step, tiny},
      {1 + 2 * half_step, half_step, -tiny},
      {-1, -half_step, -tiny},
      {2 - 2 * half_step, half_step},
      {1, -tiny},
      {0.5, 0.5, 0.5, 0.5},
      {-0.5, -0.5, tiny, 0.5},
      {0.5, 0.5, half_step, 0},
      {big, big, -big},
      {big, tiny, -big},
      {big, big},
      {-big, -big},
      {big, half_step_of_big},
      {big, half_step_of_big, -tiny},
      {tiny, tiny, tiny},
      {least_normal, -tiny},
      {least_normal - tiny, tiny},
      {1, -tiny, -1},
      {-0.0L},
      {-0.0L, -0.0L},
      {-1, 1},
      {1, infinity, 1},
      {big, big, -infinity},
      {infinity, infinity},
      {1, infinity, -infinity, 1},
      {1, not_a_number, 1},
      {infinity, not_a_number},
  };
  std::vector<HostArray> sums;
  sums.reserve(lists.size() + 1);
  for (const auto& list : lists) sums.push_back(numbers(type, list));
  // A NaN with a sign and a payload must still give the standard one.
  sums.push_back(numbers(type, {1, 0}));
  sums.back().set_bits(1, ~std::uint64_t{0});
  return sums;
}

HostArray spaced_out(const HostArray& terms, std::uint64_t size) {
  HostArray array(terms.type(), size);
  const std::uint64_t gaps = std::max<std::uint64_t>(terms.size() - 1, 1);
  for (std::uint64_t i = 0; i < terms.size(); ++i) array.set_bits(i * (size - 1) / gaps, terms.bits(i));
  return array;
}

std::vector<std::uint64_t> edge_sizes(std::uint64_t limit) {
  std::set<std::uint64_t> sizes;
  for (std::uint64_t power = 2; power <= limit; power *= 2) {
    sizes.insert({power - 1, power, power + 1});
    if (3 * power <= limit) sizes.insert({3 * power - 1, 3 * power, 3 * power + 1});
  }
  return {sizes.begin(), sizes.end()};
}

bool full_run() {
  const char* setting = std::getenv("CLTALLY_TEST_FULL");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

std::vector<Scalar> with_bfloat16(std::vector<Scalar> types) {
  if (full_run()) types.push_back(bf16);
  return types;
}

std::vector<Scalar> some_of(const std::vector<Scalar>& all, const std::vector<Scalar>& usual) {
  return full_run() ? all : usual;
}

std::vector<Conversion> conversions(const std::vector<Conversion>& usual) {
  if (!full_run()) return usual;
  std::vector<Conversion> all;
  for (const Scalar terms : number_types) {
    for (const Scalar total : Type(terms).is_float() ? float_types : number_types) {
      all.push_back({terms, total});
    }
  }
  return all;
}

}  // namespace cltally::test
