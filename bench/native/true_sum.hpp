// The oracle's accumulators. They share no code with the library.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace bench {

/// A sum of floats in 192-bit fixed point, in units of 2^-128. That holds the benchmark's data exactly,
/// and is far quicker than a full-range accumulator. A term that does not fit is refused.
class FixedPointSum {
 public:
  void add(double term) {
    if (term == 0) return;
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const int shift = static_cast<int>((bits >> 52) & 0x7ff) - 1075 + fraction_bits;
    if (shift < 0 || std::abs(term) > 0x1p32) throw std::range_error("a term is outside the oracle's range");
    const auto magnitude = static_cast<std::int64_t>((bits & (hidden_bit - 1)) | hidden_bit);
    const std::int64_t sign = std::bit_cast<std::int64_t>(bits) >> 63;
    const Wide significand = (magnitude ^ sign) - sign;
    if (shift >= 64) {
      high_ += significand << (shift - 64);
    } else {
      add_limbs(significand >> (64 - shift), static_cast<std::uint64_t>(significand) << shift);
    }
    magnitude_ += std::abs(term);
  }

  void add(const FixedPointSum& other) {
    add_limbs(other.high_, other.low_);
    magnitude_ += other.magnitude_;
  }

  /// Rounds once, to nearest-even.
  template <class T>
  [[nodiscard]] T rounded() const {
    const bool negative = high_ < 0;
    const Wide high = negative ? -high_ - (low_ != 0 ? 1 : 0) : high_;
    const std::uint64_t low = negative ? -low_ : low_;
    // Keep the top 63 bits, with any lost ones marked in the last, and let the conversion round them.
    const bool low_is_sticky = (high >> 63) != 0;
    const Wide head = low_is_sticky ? high : (high << 64) | low;
    const auto dropped = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(head >> 63)));
    const bool inexact = (low_is_sticky && low != 0) || (head & ((Wide{1} << dropped) - 1)) != 0;
    const auto top = static_cast<std::int64_t>(head >> dropped) | (inexact ? 1 : 0);
    const int exponent = dropped + (low_is_sticky ? 64 : 0) - fraction_bits;
    const auto scale = std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
    return static_cast<T>(static_cast<T>(negative ? -top : top) * scale);
  }

  /// The sum of the terms' absolute values, roughly: what an inexact sum's error is measured against.
  [[nodiscard]] float magnitude() const { return static_cast<float>(magnitude_); }

 private:
  __extension__ using Wide = __int128;
  static constexpr int fraction_bits = 128;
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;

  void add_limbs(Wide high, std::uint64_t low) {
    low_ += low;
    high_ += high + (low_ < low ? 1 : 0);
  }

  Wide high_ = 0;
  std::uint64_t low_ = 0;
  double magnitude_ = 0;
};

class IntegerSum {
 public:
  void add(std::int64_t term) { total_ += term; }
  void add(const IntegerSum& other) { total_ += other.total_; }

  template <class T>
  [[nodiscard]] T rounded() const {
    return static_cast<T>(total_);
  }

 private:
  std::int64_t total_ = 0;
};

template <class T>
using TrueSum = std::conditional_t<std::is_integral_v<T>, IntegerSum, FixedPointSum>;

}  // namespace bench
