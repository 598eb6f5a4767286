#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/text_reader.hpp"

namespace cltally::cli {

/// It means the same as "-" on every system.
inline constexpr std::string_view standard_input_name = "/dev/stdin";

struct ArrayArgument {
  std::string path;
  std::optional<std::string> column;
};

/// Splits FILE:COLUMN at the last colon that follows an existing file, so either part may hold colons.
[[nodiscard]] ArrayArgument split_argument(const std::string& argument);

/// Reads array arguments. Each file is loaded once, so two arguments can share a pipe.
class ArrayLoader {
 public:
  explicit ArrayLoader(const TextOptions& options) : options_(options) {}

  /// Empty rows are still in place.
  [[nodiscard]] HostArray values(const std::string& argument);
  [[nodiscard]] HostArray indices(const std::string& argument);
  /// Values that ids count by row, so that none can be left out.
  [[nodiscard]] HostArray values_to_look_up(const std::string& argument);
  /// Indices or values and their weights, without the rows in which either is empty.
  [[nodiscard]] std::pair<HostArray, HostArray> weighted(const std::string& argument, bool is_index,
                                                         const std::string& weights);
  /// The same for keys, which may be text, and their values. Throws RunError unless they are equally many.
  [[nodiscard]] std::pair<Keys, HostArray> keyed(const std::string& keys, const std::string& values);

  /// What the user should know about how the files were read.
  [[nodiscard]] std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  const FileContent& content(const std::string& path);
  HostArray load(const std::string& argument, ColumnRequest request, const TextOptions& options);

  TextOptions options_;
  std::map<std::string, FileContent> files_;
  std::vector<std::string> notes_;
};

}  // namespace cltally::cli
