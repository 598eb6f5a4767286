#include "support/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#define MPFR_USE_NO_MACRO
#include <mpfr.h>

namespace cltally::test {
namespace {

// From 2^-1074 to 2^64 times the largest double, with some to spare.
constexpr mpfr_prec_t every_bit = 2240;

}  // namespace

struct ExactSum::Registers {
  mpfr_t total;
  mpfr_t term;
  mpfr_t scaled;
  mpfr_t whole;

  /// Counts the total in units of the format's last place and rounds that count, so subnormals round once.
  Real rounded(Scalar type) {
    if (mpfr_zero_p(total) != 0) return 0;
    if (mpfr_number_p(total) == 0) return mpfr_get_d(total, MPFR_RNDN);
    const FloatFormat format = format_of(type);
    const int unit = std::max(static_cast<int>(mpfr_get_exp(total)) - format.digits, format.min_exponent());
    mpfr_mul_2si(scaled, total, -unit, MPFR_RNDN);
    mpfr_roundeven(whole, scaled);
    const Real number = std::ldexp(Real{mpfr_get_d(whole, MPFR_RNDN)}, unit);
    return std::fabs(number) > largest(type) ? std::copysign(infinity, number) : number;
  }

  std::uint64_t wrapped() {
    mpfr_div_2ui(scaled, total, 64, MPFR_RNDN);
    mpfr_frac(scaled, scaled, MPFR_RNDN);
    mpfr_mul_2ui(whole, scaled, 64, MPFR_RNDN);
    const bool negative = mpfr_signbit(whole) != 0;
    mpfr_abs(whole, whole, MPFR_RNDN);
    const std::uint64_t magnitude = mpfr_get_ui(whole, MPFR_RNDN);
    return negative ? 0 - magnitude : magnitude;
  }
};

ExactSum::ExactSum() : registers_(std::make_unique<Registers>()) {
  mpfr_init2(registers_->total, every_bit);
  mpfr_init2(registers_->scaled, every_bit);
  mpfr_init2(registers_->term, 64);
  mpfr_init2(registers_->whole, 64);
  clear();
}

ExactSum::~ExactSum() {
  for (mpfr_ptr each : {registers_->total, registers_->scaled, registers_->term, registers_->whole}) {
    mpfr_clear(each);
  }
}

void ExactSum::clear() { mpfr_set_zero(registers_->total, 1); }

void ExactSum::add(Real term) {
  if (mpfr_set_ld(registers_->term, term, MPFR_RNDN) != 0 ||
      mpfr_add(registers_->total, registers_->total, registers_->term, MPFR_RNDN) != 0) {
    throw std::logic_error("the oracle had to round");
  }
}

void ExactSum::store(HostArray& out, std::uint64_t cell) const {
  if (out.type().is_float()) {
    out.set(cell, registers_->rounded(out.type().scalar()));
  } else {
    out.set_bits(cell, registers_->wrapped());
  }
}

void ExactSum::store_mean(HostArray& out, std::uint64_t cell, std::uint64_t count) {
  // A quotient that is no tie lies at least 2^-1075 / count from one, which this precision resolves.
  mpfr_div_ui(registers_->total, registers_->total, count, MPFR_RNDN);
  store(out, cell);
}

Type default_total(Type terms) {
  if (terms.is_float()) return terms;
  const Scalar wide = terms.is_signed() ? i64 : u64;
  return terms.lanes() == 1 ? Type(wide) : Type(wide, terms.lanes());
}

HostArray exact_sum(const HostArray& terms, std::optional<Type> type) {
  HostArray out(type.value_or(default_total(terms.type())), 1);
  const unsigned lanes = terms.type().lanes();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    ExactSum total;
    for (std::uint64_t cell = lane; cell < terms.cells(); cell += lanes) total.add(terms.at(cell));
    total.store(out, lane);
  }
  return out;
}

HostArray exact_scan(const HostArray& terms, const ScanRules& rules) {
  HostArray out(rules.type.value_or(default_total(terms.type())), terms.size());
  const unsigned lanes = terms.type().lanes();
  for (unsigned lane = 0; lane < lanes; ++lane) {
    ExactSum total;
    total.add(rules.initial);
    for (std::uint64_t cell = lane; cell < terms.cells(); cell += lanes) {
      if (rules.exclusive) total.store(out, cell);
      total.add(terms.at(cell));
      if (!rules.exclusive) total.store(out, cell);
    }
  }
  return out;
}

HostArray exact_bincount(const HostArray& index, const HostArray& weights, HostArray start, int base) {
  // Sorted by bin, one accumulator serves any number of bins.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> bin_and_position;
  for (std::uint64_t i = 0; i < index.cells(); ++i) {
    const Real bin = index.at(i) - base;
    if (bin >= 0 && bin < static_cast<Real>(start.cells())) bin_and_position.emplace_back(bin, i);
  }
  std::sort(bin_and_position.begin(), bin_and_position.end());

  ExactSum total;
  for (auto next = bin_and_position.begin(); next != bin_and_position.end();) {
    const std::uint64_t bin = next->first;
    total.clear();
    total.add(start.at(bin));
    for (; next != bin_and_position.end() && next->first == bin; ++next) total.add(weights.at(next->second));
    const Real before = start.at(bin);
    const std::uint64_t bits = start.bits(bin);
    total.store(start, bin);
    const bool stays_zero = before == 0 && start.bits(bin) == 0;
    if (std::isnan(before) || stays_zero) start.set_bits(bin, bits);
  }
  return start;
}

HostArray exact_counts(const HostArray& index, HostArray start, int base) {
  return exact_bincount(index, filled(u8, index.size(), 1), std::move(start), base);
}

std::uint64_t position_of(End end, const HostArray& values) {
  std::uint64_t position = 0;
  Real best = values.at(0);
  for (std::uint64_t i = 1; i < values.cells() && !std::isnan(best); ++i) {
    const Real number = values.at(i);
    if (std::isnan(number) || (end == End::low ? number < best : number > best)) {
      position = i;
      best = number;
    }
  }
  return position;
}

HostArray extreme_of(End end, const HostArray& values) {
  const std::uint64_t position = position_of(end, values);
  if (values.at(position) == 0) {
    for (std::uint64_t i = position; i < values.cells(); ++i) {
      if (values.at(i) == 0 && std::signbit(values.at(i)) == (end == End::low)) return values.slice(i, 1);
    }
  }
  return values.slice(position, 1);
}

std::vector<std::uint64_t> positions_where(const HostArray& values,
                                           const std::function<bool(Real)>& matches) {
  std::vector<std::uint64_t> positions;
  for (std::uint64_t i = 0; i < values.cells(); ++i) {
    if (matches(values.at(i))) positions.push_back(i);
  }
  return positions;
}

HostArray gathered(const HostArray& values, const HostArray& ids, int base) {
  std::vector<std::uint64_t> positions(ids.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i] = static_cast<std::uint64_t>(ids.at(i) - base);
  }
  return values.take(positions);
}

}  // namespace cltally::test
