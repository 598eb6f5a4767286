// An input is a whole .npy file.
#include <string>

#include "fuzzing.hpp"
#include "io/npy_header.hpp"
#include "io/npy_reader.hpp"

namespace cltally::cli {
namespace {

/// Where the file keeps the element that comes at `position` in C order.
std::uint64_t stored_position(const NpyHeader& header, std::uint64_t position) {
  if (!header.fortran_order) return position;
  std::uint64_t stored = 0;
  for (auto length = header.shape.rbegin(); length != header.shape.rend(); ++length) {
    stored = stored * *length + position % *length;
    position /= *length;
  }
  return stored;
}

void check(const FileContent& file) {
  const std::optional<HostArray> array = unless_refused([&] { return read_npy(file); });
  if (!array) return;
  const NpyHeader header = read_npy_header(file);
  const std::size_t width = Type(array->scalar).size();
  const std::string_view stored = file.bytes.substr(header.data_offset);
  require(bytes_of(*array).size() == stored.size(), "every byte after the header is part of an element");
  require(reinterpret_cast<std::uintptr_t>(array->data) % width == 0, "the elements are aligned");
  for (std::uint64_t position = 0; position < array->size; ++position) {
    std::string element(stored.substr(stored_position(header, position) * width, width));
    if (header.descr.starts_with('>')) std::reverse(element.begin(), element.end());
    if (header.descr.ends_with("b1") && element[0] != 0) element[0] = 1;
    require(bytes_of(*array).substr(position * width, width) == element, "the elements are those of ravel()");
  }
}

}  // namespace
}  // namespace cltally::cli

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cltally::cli::check({"a.npy", {reinterpret_cast<const char*>(data), size}, nullptr});
  return 0;
}
