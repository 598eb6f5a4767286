#include "io/npy_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/progress.hpp"
#include "io/scalars.hpp"

namespace cltally::cli {
namespace {

constexpr std::uint64_t progress_step = std::uint64_t{1} << 22;

struct StoredType {
  Scalar scalar;
  bool swapped;
};

StoredType stored_type(const std::string& descr, const std::string& file) {
  constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  std::string_view code = descr;
  if (code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  if (code == "b1") return {Scalar::u8, false};
  for (const auto& spelling : scalar_spellings) {
    if (spelling.npy_code == code) return {spelling.scalar, descr.front() == foreign_order};
  }
  throw DataError(fmt::format(
      "{} holds elements of type {}; cltally reads booleans, integers and floats of up to 64 bits", file,
      in_quotes(descr)));
}

/// Checks the header's claim against the file before anything is allocated.
std::uint64_t element_count(const NpyHeader& header, std::size_t width, const FileContent& file) {
  constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t count = 1;
  for (const std::uint64_t length : header.shape) {
    count = length != 0 && count > most / length ? most : count * length;
  }
  const std::uint64_t present = file.bytes.size() - header.data_offset;
  if (count > present / width) {
    throw DataError(fmt::format("{} is cut short: its header claims the shape ({}), but it holds {} elements",
                                file.name, fmt::join(header.shape, ", "), present / width));
  }
  if (count * width != present) {
    throw DataError(fmt::format("{} has {} bytes after its array; a file must hold exactly one", file.name,
                                present - count * width));
  }
  return count;
}

/// Faults the mapping in now, while there is a status line to show for the wait.
void touch_pages(std::string_view bytes, Progress& progress) {
  constexpr std::size_t page_size = 4096;
  const volatile char* start = bytes.data();
  for (std::size_t offset = 0; offset < bytes.size(); offset += page_size) {
    [[maybe_unused]] const char byte = start[offset];
    if (offset % progress_step == 0) progress.update(offset);
  }
}

/// Copies the elements in C order. `shape` is that of a Fortran-order array, which a flat one also is.
template <std::size_t Width>
void rearrange(const char* from, char* to, std::uint64_t count, const std::vector<std::uint64_t>& shape,
               bool swapped, Progress& progress) {
  std::vector<std::uint64_t> strides(shape.size(), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  const std::uint64_t row_length = shape.back();
  const std::uint64_t row_stride = strides.back();

  std::vector<std::uint64_t> index(shape.size());
  std::uint64_t row_start = 0;
  for (std::uint64_t done = 0; done < count;) {
    for (std::uint64_t i = 0; i < row_length; ++i, ++done) {
      const char* element = from + (row_start + i * row_stride) * Width;
      if (swapped) {
        std::reverse_copy(element, element + Width, to + done * Width);
      } else {
        std::memcpy(to + done * Width, element, Width);
      }
      if (done % progress_step == 0) progress.update(done * Width);
    }
    for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
      row_start += strides[axis];
      if (++index[axis] < shape[axis]) break;
      row_start -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace

HostArray read_npy(const FileContent& file) {
  NpyHeader header = read_npy_header(file);
  const StoredType type = stored_type(header.descr, file.name);
  const std::size_t width = Type(type.scalar).size();
  const std::uint64_t count = element_count(header, width, file);
  const std::string_view stored = file.bytes.substr(header.data_offset);

  HostArray array;
  array.scalar = type.scalar;
  array.places = RowPlaces(file.name, "");
  Progress progress(file.name, stored.size());

  const bool transposed = header.fortran_order && header.shape.size() > 1;
  const bool aligned = reinterpret_cast<std::uintptr_t>(stored.data()) % width == 0;
  if (!transposed && !type.swapped && aligned) {
    touch_pages(stored, progress);
    array.size = count;
    array.data = stored.data();
    array.owner = file.owner;
    return array;
  }

  if (!transposed) header.shape = {count};
  const auto copy = width == 1   ? rearrange<1>
                    : width == 2 ? rearrange<2>
                    : width == 4 ? rearrange<4>
                                 : rearrange<8>;
  copy(stored.data(), array.allocate(count), count, header.shape, type.swapped, progress);
  return array;
}

}  // namespace cltally::cli
