#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/host_array.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {

/// Collects numbers as int64, uint64 or float64: the first of these that changes no integer.
class ColumnBuilder {
 public:
  /// With `integers_only`, 3.0 is read as 3 and 3.5 is an error.
  ColumnBuilder(RowPlaces places, bool integers_only)
      : places_(std::move(places)), integers_only_(integers_only) {}

  /// Throws DataError if `number` is invalid or cannot be held.
  void add(const ParsedNumber& number, std::string_view text, std::uint64_t line) {
    places_.add(words_.size(), line);
    const bool fits = (number.kind == ParsedNumber::Kind::integer && scalar_ == Scalar::i64) ||
                      (number.kind == ParsedNumber::Kind::real && scalar_ == Scalar::f64);
    words_.push_back(fits ? number.bits : converted(number, text));
  }

  void add_empty(std::uint64_t line);
  void reserve(std::size_t rows) { words_.reserve(rows); }
  [[nodiscard]] std::size_t size() const { return words_.size(); }
  [[nodiscard]] HostArray finish() &&;

 private:
  std::uint64_t converted(ParsedNumber number, std::string_view text);
  [[nodiscard]] std::uint64_t as_double(std::uint64_t bits, bool is_signed, std::uint64_t row) const;
  void require_not_negative(std::uint64_t bits, std::uint64_t row) const;
  [[noreturn]] void fail(std::string_view text, std::string_view problem) const;

  RowPlaces places_;
  bool integers_only_;
  Scalar scalar_ = Scalar::i64;
  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> empty_rows_;
};

}  // namespace cltally::cli
