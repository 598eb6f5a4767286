#include "support/moment_oracle.hpp"

#include <mpfr.h>

#include <cmath>
#include <vector>

namespace cltally::test {
namespace {

class Number {
 public:
  /// By default it holds any sum of squares of doubles.
  explicit Number(mpfr_prec_t bits = 4500) : value_() {
    mpfr_init2(value_, bits);
    mpfr_set_zero(value_, 1);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

/// Cut off after 63 bits, with a 64th for all the rest, so that it can be rounded again.
Real rounded_to_odd(mpfr_ptr value, bool is_inexact) {
  Number cut(63);
  is_inexact = mpfr_set(cut, value, MPFR_RNDZ) != 0 || is_inexact;
  const Real found = mpfr_get_ld(cut, MPFR_RNDN);
  return is_inexact ? std::nextafter(found, 2 * found) : found + 0;
}

}  // namespace

TrueMoments true_moments(const HostArray& terms, std::uint64_t groups, const GroupOf& group_of,
                         std::uint64_t ddof, std::optional<Type> type) {
  std::vector<std::vector<Real>> members(groups);
  for (std::uint64_t i = 0; i < terms.size(); ++i) {
    if (const std::uint64_t group = group_of(i); group < groups) members[group].push_back(terms.at(i));
  }
  const HostArray nans =
      filled(type.value_or(terms.type().is_float() ? terms.type() : Type(f64)), groups, not_a_number);
  TrueMoments all = {HostArray(i64, groups), nans, nans, nans};
  Number term(64);
  Number square(128);
  Number quotient(400);
  for (std::uint64_t group = 0; group < groups; ++group) {
    const std::uint64_t n = members[group].size();
    all.count.set_bits(group, n);
    Number sum;
    Number squares;
    for (const Real x : members[group]) {
      mpfr_set_ld(term, x, MPFR_RNDN);
      mpfr_sqr(square, term, MPFR_RNDN);
      mpfr_add(sum, sum, term, MPFR_RNDN);
      mpfr_add(squares, squares, square, MPFR_RNDN);
    }
    bool is_inexact = mpfr_div_ui(quotient, sum, n, MPFR_RNDZ) != 0;
    all.mean.set(group, rounded_to_odd(quotient, is_inexact));
    if (n <= ddof || mpfr_number_p(sum) == 0) continue;
    mpfr_mul_ui(squares, squares, n, MPFR_RNDN);
    mpfr_sqr(sum, sum, MPFR_RNDN);
    mpfr_sub(squares, squares, sum, MPFR_RNDN);
    is_inexact = mpfr_div_ui(quotient, squares, n * (n - ddof), MPFR_RNDZ) != 0;
    all.variance.set(group, rounded_to_odd(quotient, is_inexact));
    is_inexact = mpfr_sqrt(quotient, quotient, MPFR_RNDZ) != 0 || is_inexact;
    all.deviation.set(group, rounded_to_odd(quotient, is_inexact));
  }
  return all;
}

}  // namespace cltally::test
