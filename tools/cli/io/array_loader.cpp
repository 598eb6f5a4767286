#include "io/array_loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/npy_reader.hpp"
#include "io/text_encoding.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

bool names_a_file(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(system::as_path(path), ignored);
  return std::filesystem::exists(status) && !std::filesystem::is_directory(status);
}

bool is_npy(const std::string& path, const FileContent& file) {
  return file.bytes.starts_with(npy_magic) ||
         equal_ignoring_case(system::as_path(path).extension().string(), ".npy");
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return a == b || std::filesystem::equivalent(system::as_path(a), system::as_path(b), ignored);
}

void remove_empty_rows(HostArray& first, HostArray& second) {
  std::vector<std::uint64_t> rows;
  std::set_union(first.empty_rows.begin(), first.empty_rows.end(), second.empty_rows.begin(),
                 second.empty_rows.end(), std::back_inserter(rows));
  first.remove_rows(rows);
  second.remove_rows(rows);
}

}  // namespace

ArrayArgument split_argument(const std::string& argument) {
  const auto file_named = [](const std::string& name) -> std::optional<std::string> {
    if (name == "-" || name == standard_input_name) return "-";
    return names_a_file(name) ? std::optional(name) : std::nullopt;
  };
  if (const auto path = file_named(argument)) return {*path, std::nullopt};
  for (std::size_t colon = argument.size(); colon-- > 1;) {
    if (argument[colon] != ':') continue;
    const auto path = file_named(argument.substr(0, colon));
    if (!path) continue;
    if (colon + 1 == argument.size()) throw RunError(printable(argument) + " lacks a column after its colon");
    return {*path, argument.substr(colon + 1)};
  }
  return {argument, std::nullopt};
}

const FileContent& ArrayLoader::content(const std::string& path) {
  auto found = files_.find(path);
  if (found == files_.end()) {
    const FileContent file = load_file(path);
    found = files_.emplace(path, is_npy(path, file) ? file : as_text(file, options_.encoding)).first;
  }
  return found->second;
}

HostArray ArrayLoader::load(const std::string& argument, ColumnRequest request, const TextOptions& options) {
  auto [path, column] = split_argument(argument);
  const FileContent& file = content(path);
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
  if (first.size == second.size) remove_empty_rows(first, second);  // Otherwise the library refuses them.
  return {std::move(first), std::move(second)};
}

std::pair<Keys, HostArray> ArrayLoader::keyed(const std::string& keys, const std::string& values) {
  const auto [key_path, key_column] = split_argument(keys);
  const auto [value_path, value_column] = split_argument(values);
  const FileContent& file = content(key_path);
  const bool is_text = !is_npy(key_path, file);
  std::pair<Keys, HostArray> both;
  if (is_text && same_file(key_path, value_path)) {
    both = read_keyed_column(file, key_column, {.column = value_column}, options_, notes_);
  } else {
    const ColumnRequest paired = {.column = key_column, .blank_rows_are_empty_cells = true};
    both.first = is_text ? read_text_keys(file, paired, options_, notes_) : Keys{load(keys, {}, options_)};
    both.second = load(values, paired, options_);
  }
  if (both.first.numbers.size != both.second.size) {
    throw RunError(fmt::format(
        "{} has {} keys, but {} has {} values{}", printable(keys), both.first.numbers.size, printable(values),
        both.second.size,
        is_text ? "; if the keys have a heading, give it as FILE:NAME, and if not, use --header 0" : ""));
  }
  remove_empty_rows(both.first.numbers, both.second);
  return both;
}

}  // namespace cltally::cli
