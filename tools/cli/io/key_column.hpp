#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/host_array.hpp"
#include "io/record_reader.hpp"
#include "io/text_options.hpp"

namespace cltally::cli {

/// A double or a 64-bit integer: the nearest double, and what remains.
using ExactNumber = std::pair<double, double>;

/// The keys of a table's rows.
struct Keys {
  /// From text, each row's place in `names`. Empty rows are still in place.
  HostArray numbers;
  /// In ascending order, and spelled as in the file. Nothing for an array of numbers.
  std::optional<std::vector<std::string>> names{};
};

/// Collects cells as keys. They are put in the order of numbers if all are numbers, and else in that of
/// their bytes.
class KeyColumn {
 public:
  explicit KeyColumn(RowPlaces places) : places_(std::move(places)) {}

  void add(const Cell& cell, std::uint64_t line);
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  /// Throws DataError for an empty cell that may not be skipped, and for two spellings of one number.
  [[nodiscard]] Keys finish(const TextOptions& options, char separator) &&;

 private:
  struct Spelling {
    std::string text;
    /// What is compared.
    std::string normal;
    std::uint64_t first_row;
    /// Nothing if the cell is empty.
    std::optional<std::uint64_t> rank{};
    ExactNumber number{};
  };

  [[nodiscard]] bool read_numbers(const TextOptions& options, char separator);
  void require_one_spelling(const Spelling& first, const Spelling& second, const TextOptions& options) const;

  RowPlaces places_;
  std::vector<Spelling> spellings_;
  std::unordered_map<std::string, std::uint64_t> known_;
  /// Each row's spelling.
  std::vector<std::uint64_t> rows_;
};

}  // namespace cltally::cli
