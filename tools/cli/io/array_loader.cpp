#include "io/array_loader.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/npy_reader.hpp"
#include "io/text_encoding.hpp"

namespace cltally::cli {
namespace {

bool names_a_file(const std::string& path) {
  std::error_code ignored;
  return path == "-" ||
         (std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored));
}

bool is_npy(const std::string& path, const FileContent& file) {
  return file.bytes.starts_with(npy_magic) ||
         equal_ignoring_case(std::filesystem::path(path).extension().string(), ".npy");
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return a == b || std::filesystem::equivalent(a, b, ignored);
}

}  // namespace

ArrayArgument split_argument(const std::string& argument) {
  if (names_a_file(argument)) return {argument, std::nullopt};
  for (std::size_t colon = argument.size(); colon-- > 1;) {
    if (argument[colon] != ':') continue;
    std::string path = argument.substr(0, colon);
    if (!names_a_file(path)) continue;
    if (colon + 1 == argument.size()) throw RunError(printable(argument) + " lacks a column after its colon");
    return {std::move(path), argument.substr(colon + 1)};
  }
  return {argument, std::nullopt};
}

HostArray ArrayLoader::load(const std::string& argument, ColumnRequest request, const TextOptions& options) {
  auto [path, column] = split_argument(argument);
  if (path == "/dev/stdin") path = "-";
  auto found = files_.find(path);
  if (found == files_.end()) {
    const FileContent file = load_file(path);
    found = files_.emplace(path, is_npy(path, file) ? file : as_text(file, options.encoding)).first;
  }
  const FileContent& file = found->second;
  if (is_npy(path, file)) {
    if (column) throw RunError(file.name + " is a .npy file, which has no columns to choose from");
    return read_npy(file);
  }
  request.column = std::move(column);
  return read_text_column(file, request, options, notes_);
}

HostArray ArrayLoader::values(const std::string& argument) { return load(argument, {}, options_); }

HostArray ArrayLoader::indices(const std::string& argument) {
  return load(argument, {.integers_only = true}, options_);
}

HostArray ArrayLoader::values_to_look_up(const std::string& argument) {
  TextOptions options = options_;
  options.skip_empty = true;  // So that the message below is given, not the advice to skip.
  HostArray values = load(argument, {.blank_rows_are_empty_cells = true}, options);
  if (!values.empty_rows.empty()) {
    throw DataError(values.places.describe(values.empty_rows.front()) +
                    ": the cell is empty, and cannot be skipped because ids count these rows");
  }
  return values;
}

std::pair<HostArray, HostArray> ArrayLoader::weighted(const std::string& argument, bool is_index,
                                                      const std::string& weights) {
  const bool two_files = !same_file(split_argument(argument).path, split_argument(weights).path);
  HostArray first =
      load(argument, {.integers_only = is_index, .blank_rows_are_empty_cells = two_files}, options_);
  HostArray second = load(weights, {.blank_rows_are_empty_cells = two_files}, options_);
  if (first.size == second.size) {  // Otherwise the library refuses them.
    std::vector<std::uint64_t> rows;
    std::set_union(first.empty_rows.begin(), first.empty_rows.end(), second.empty_rows.begin(),
                   second.empty_rows.end(), std::back_inserter(rows));
    first.remove_rows(rows);
    second.remove_rows(rows);
  }
  return {std::move(first), std::move(second)};
}

}  // namespace cltally::cli
