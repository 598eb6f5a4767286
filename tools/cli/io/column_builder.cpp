#include "io/column_builder.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "io/errors.hpp"

namespace cltally::cli {

using Kind = ParsedNumber::Kind;

void ColumnBuilder::add_empty(std::uint64_t line) {
  places_.add(words_.size(), line);
  empty_rows_.push_back(words_.size());
  words_.push_back(0);
}

std::uint64_t ColumnBuilder::converted(ParsedNumber number, std::string_view text) {
  if (number.kind == Kind::invalid) fail(text, "is not a number");
  if (number.kind == Kind::real_out_of_range) fail(text, "is too large for float64");
  if (number.kind == Kind::integer_out_of_range) {
    fail(text, integers_only_ ? "does not fit in 64 bits"
                              : "does not fit in 64 bits; add e0 to have it rounded to float64");
  }
  if (number.kind == Kind::real && integers_only_) {
    const auto value = std::bit_cast<double>(number.bits);
    if (!std::isfinite(value) || value != std::trunc(value)) fail(text, "is not a whole number");
    if (std::abs(value) >= 0x1p53)
      fail(text, "may have been rounded; write an index this large in digits only");
    number = {static_cast<std::uint64_t>(static_cast<std::int64_t>(value)), Kind::integer};
  }

  const std::uint64_t row = words_.size();
  if (number.kind == Kind::real) {
    for (std::uint64_t i = 0; i < row; ++i) words_[i] = as_double(words_[i], scalar_ == Scalar::i64, i);
    scalar_ = Scalar::f64;
  } else if (scalar_ == Scalar::f64) {
    return as_double(number.bits, number.kind == Kind::integer, row);
  } else if (scalar_ == Scalar::u64 && number.kind == Kind::integer) {
    require_not_negative(number.bits, row);
  } else if (scalar_ == Scalar::i64 && number.kind == Kind::large_integer) {
    for (std::uint64_t i = 0; i < row; ++i) require_not_negative(words_[i], i);
    scalar_ = Scalar::u64;
  }
  return number.bits;
}

std::uint64_t ColumnBuilder::as_double(std::uint64_t bits, bool is_signed, std::uint64_t row) const {
  const bool negative = is_signed && static_cast<std::int64_t>(bits) < 0;
  const std::uint64_t magnitude = negative ? 0 - bits : bits;
  const int significant_bits = 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude);
  if (significant_bits > 53) {
    throw DataError(fmt::format(
        "{}: the column has floats, and float64 cannot hold {}{} exactly; add e0 to have it rounded",
        places_.describe(row), negative ? "-" : "", magnitude));
  }
  const auto value = static_cast<double>(magnitude);
  return std::bit_cast<std::uint64_t>(negative ? -value : value);
}

void ColumnBuilder::require_not_negative(std::uint64_t bits, std::uint64_t row) const {
  const auto value = static_cast<std::int64_t>(bits);
  if (value >= 0) return;
  throw DataError(fmt::format("{}: no 64-bit type holds both {} and this column's integers of 2^63 or more",
                              places_.describe(row), value));
}

void ColumnBuilder::fail(std::string_view text, std::string_view problem) const {
  throw DataError(fmt::format("{}: {} {}", places_.describe(words_.size()), in_quotes(text), problem));
}

HostArray ColumnBuilder::finish() && {
  const auto words = std::make_shared<const std::vector<std::uint64_t>>(std::move(words_));
  return {scalar_, words->size(), words->data(), words, std::move(places_), std::move(empty_rows_), {}};
}

}  // namespace cltally::cli
