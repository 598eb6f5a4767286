#include "io/result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/number_format.hpp"
#include "io/output_file.hpp"
#include "io/scalars.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

constexpr std::uint64_t block_elements = std::uint64_t{1} << 18;

std::string descr_of(Scalar scalar) {
  const char order = Type(scalar).size() == 1 ? '|' : std::endian::native == std::endian::little ? '<' : '>';
  return fmt::format("'{}{}'", order, npy_code_of(scalar));
}

}  // namespace

ResultWriter::ResultWriter(std::string path) : path_(std::move(path)) {
  const std::string extension = system::as_path(path_).extension().string();
  npy_ = equal_ignoring_case(extension, ".npy");
  if (path_ != "-" && !npy_ && !is_one_of(extension, {".csv", ".tsv", ".txt"})) {
    throw RunError(fmt::format("-o {}: the name must end in .npy, .csv, .tsv or .txt", printable(path_)));
  }
  OutputFile::require_writable(path_);
}

void ResultWriter::append(std::string& bytes, Scalar scalar, const void* elements, std::size_t count) const {
  if (npy_) {
    bytes.append(static_cast<const char*>(elements), count * Type(scalar).size());
  } else {
    append_lines(bytes, scalar, elements, count);
  }
}

void ResultWriter::write_whole(std::string_view bytes) const {
  OutputFile file(path_);
  file.write(bytes);
  file.commit();
}

void ResultWriter::write_value(const Value& value) const {
  const Scalar scalar = value.type().scalar();
  std::string bytes = npy_ ? npy_header_bytes(descr_of(scalar), "()") : "";
  append(bytes, scalar, value.data(), 1);
  write_whole(bytes);
}

void ResultWriter::write_fields(const std::vector<Field>& fields) const {
  std::string descr;
  std::string bytes;
  for (const Field& field : fields) {
    const Scalar scalar = field.value.type().scalar();
    descr += fmt::format("('{}', {}), ", field.name, descr_of(scalar));
    append(bytes, scalar, field.value.data(), 1);
  }
  write_whole(npy_ ? npy_header_bytes("[" + descr + "]", "()") + bytes : bytes);
}

void ResultWriter::write_array(Scalar scalar, std::uint64_t size, const FetchElements& fetch) const {
  std::vector<char> block(std::min(size, block_elements) * Type(scalar).size());
  write_stream(scalar, size, [&](const HostOutput::Writer& write) {
    for (std::uint64_t first = 0; first < size; first += block_elements) {
      const std::uint64_t count = std::min(block_elements, size - first);
      fetch(first, count, block.data());
      write(block.data(), count);
    }
  });
}

void ResultWriter::write_stream(Scalar scalar, std::uint64_t size,
                                const std::function<void(const HostOutput::Writer&)>& produce) const {
  OutputFile file(path_);
  if (npy_) file.write(npy_header_bytes(descr_of(scalar), fmt::format("({},)", size)));
  std::string text;
  produce([&](const void* elements, std::uint64_t count) {
    const std::size_t width = Type(scalar).size();
    const auto* bytes = static_cast<const char*>(elements);
    if (npy_) return file.write({bytes, count * width});
    for (std::uint64_t first = 0; first < count; first += block_elements) {
      text.clear();
      append_lines(text, scalar, bytes + first * width, std::min(block_elements, count - first));
      file.write(text);
    }
  });
  file.commit();
}

void ResultWriter::require_text() const {
  if (npy_)
    throw RunError(
        fmt::format("-o {}: for a table, the name must end in .csv, .tsv or .txt", printable(path_)));
}

void ResultWriter::write_table(const std::vector<std::vector<std::string>>& columns) const {
  require_text();
  const char separator =
      equal_ignoring_case(system::as_path(path_).extension().string(), ".tsv") ? '\t' : ',';
  std::string text;
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    for (const auto& column : columns) text.append(column[row]).push_back(separator);
    text.back() = '\n';
  }
  write_whole(text);
}

}  // namespace cltally::cli
