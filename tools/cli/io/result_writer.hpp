// Writes results to standard output or a file, as lines of text or as .npy.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cltally/host_data.hpp"

namespace cltally::cli {

/// Copies `count` elements, starting at `first`, to `destination`.
using FetchElements = std::function<void(std::uint64_t first, std::uint64_t count, void* destination)>;

struct Field {
  std::string_view name;
  Value value;
};

class ResultWriter {
 public:
  /// "-" is standard output. Throws RunError for an unknown extension or a place that cannot be written.
  explicit ResultWriter(std::string path);

  /// In .npy, an array with no dimensions.
  void write_value(const Value& value) const;
  /// A line for each field; in .npy, one record.
  void write_fields(const std::vector<Field>& fields) const;
  /// Fetches a block at a time, so a long result takes no memory of its own.
  void write_array(Scalar scalar, std::uint64_t size, const FetchElements& fetch) const;
  /// The same where `produce` hands the elements, in order, to the writer that it is given.
  void write_stream(Scalar scalar, std::uint64_t size,
                    const std::function<void(const HostOutput::Writer&)>& produce) const;
  /// A line for each row of these columns of finished cells.
  void write_table(const std::vector<std::vector<std::string>>& columns) const;
  /// Throws RunError if the file could not hold such a table.
  void require_text() const;

 private:
  void append(std::string& bytes, Scalar scalar, const void* elements, std::size_t count) const;
  void write_whole(std::string_view bytes) const;

  std::string path_;
  bool npy_;
};

}  // namespace cltally::cli
