#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_content.hpp"

namespace cltally::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::string descr;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  /// Where the elements start in the file.
  std::size_t data_offset = 0;
};

/// Reads format versions 1 to 3. Throws DataError.
[[nodiscard]] NpyHeader read_npy_header(const FileContent& file);

/// Everything that precedes the elements in a version 1 file. `descr` and `shape` are Python literals.
[[nodiscard]] std::string npy_header_bytes(std::string_view descr, std::string_view shape);

}  // namespace cltally::cli
