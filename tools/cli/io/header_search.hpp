// Finds the row of column names among the titles and notes that may precede a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/table_sample.hpp"

namespace cltally::cli {

/// True for "12", but also for "12abc", "$12", "#DIV/0!" and "NA": skipping those would lose a row.
[[nodiscard]] bool resembles_value(std::string_view text);

/// The columns of `header` with this name; failing an exact match, those that differ only in case.
[[nodiscard]] std::vector<std::size_t> columns_named(const Record& header, std::string_view name);

/// The record that holds a name. Like the others here, it gives a position in the sample's records.
[[nodiscard]] std::optional<std::size_t> header_holding(const TableSample& sample, std::string_view name);

/// The record with the most words in it, for listing the columns that a file has.
[[nodiscard]] std::optional<std::size_t> likeliest_header(const TableSample& sample);

/// The first record whose cell in `column` is a number, or looks like a failed attempt at one.
[[nodiscard]] std::optional<std::size_t> first_value(const TableSample& sample, std::size_t column);

/// The header of a column whose name is not known, given its first value.
[[nodiscard]] std::optional<std::size_t> header_above(const TableSample& sample, std::size_t column,
                                                      std::size_t value);

/// True if a record that holds numbers may be headings, as "id,2023,2024" and pandas' ",0,1" may.
[[nodiscard]] bool may_be_header(const TableSample& sample, std::size_t record);

enum class RowNames : std::uint8_t { absent, present, unclear };

/// Whether each row starts with a name of its own that the header has no cell for, as R writes tables.
[[nodiscard]] RowNames row_names_below(const TableSample& sample, std::size_t header);

}  // namespace cltally::cli
