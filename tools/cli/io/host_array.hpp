#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cltally/host_data.hpp"

namespace cltally::cli {

/// Where the rows of a text column are in their file.
class RowPlaces {
 public:
  RowPlaces() = default;
  /// `column` is empty for a .npy file.
  RowPlaces(std::string file, std::string column) : file_(std::move(file)), column_(std::move(column)) {}

  /// Rows must come in order.
  void add(std::uint64_t row, std::uint64_t line) {
    if (runs_.empty() || line - runs_.back().line != row - runs_.back().row) runs_.push_back({row, line});
  }

  /// "FILE, line N, column C" for text, and "FILE" otherwise.
  [[nodiscard]] std::string describe(std::uint64_t row) const;
  [[nodiscard]] std::string describe_line(std::uint64_t line) const;
  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  /// The start of a run of rows on consecutive lines.
  struct Run {
    std::uint64_t row;
    std::uint64_t line;
  };

  std::string file_;
  std::string column_;
  std::vector<Run> runs_;
};

/// An array argument once read: aligned, in this machine's byte order and in C order.
struct HostArray {
  Scalar scalar = Scalar::i64;
  std::uint64_t size = 0;
  const void* data = nullptr;
  std::shared_ptr<const void> owner;

  RowPlaces places;
  /// The rows with no value, ascending. They hold 0 until they are removed.
  std::vector<std::uint64_t> empty_rows;
  /// What remove_rows took out, ascending.
  std::vector<std::uint64_t> removed_rows;
  /// Set for a long file, whose elements are fetched as they are needed. `data` may then be null.
  HostInput::Reader reader{};

  /// Call it at most once. `rows` ascend, and include the empty ones.
  void remove_rows(const std::vector<std::uint64_t>& rows);
  /// The row that the element now at `position` came from.
  [[nodiscard]] std::uint64_t row_of(std::uint64_t position) const;

  [[nodiscard]] HostInput input() const;
  /// Sets `data`, for a command that needs all elements at once.
  void fetch_all();

  /// Points the array at new storage, which it returns to be filled.
  [[nodiscard]] char* allocate(std::uint64_t elements);
};

}  // namespace cltally::cli
