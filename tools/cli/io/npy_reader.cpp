#include "io/npy_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <mutex>
#include <optional>

#include "io/errors.hpp"
#include "io/npy_header.hpp"
#include "io/progress.hpp"
#include "io/scalars.hpp"

namespace cltally::cli {
namespace {

constexpr std::uint64_t progress_step = std::uint64_t{1} << 22;
/// A longer file is read as it is needed.
constexpr std::uint64_t most_held_bytes = std::uint64_t{64} << 20;

struct StoredType {
  Scalar scalar;
  bool swapped;
  bool is_boolean = false;
};

StoredType stored_type(const std::string& descr, const std::string& file) {
  constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  std::string_view code = descr;
  if (code.find_first_of("<>=|") == 0) code.remove_prefix(1);
  if (code == "b1") return {Scalar::u8, false, true};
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
void touch_pages(const FileContent& file) {
  constexpr std::size_t page_size = 4096;
  Progress progress(file.name, file.bytes.size());
  const volatile char* start = file.bytes.data();
  for (std::size_t offset = 0; offset < file.bytes.size(); offset += page_size) {
    [[maybe_unused]] const char byte = start[offset];
    if (offset % progress_step == 0) progress.update(offset);
  }
}

/// Copies elements `first` onwards, in C order, of a Fortran-order array.
template <std::size_t Width>
void transpose(const char* from, const std::vector<std::uint64_t>& shape, std::uint64_t first,
               std::uint64_t count, char* to) {
  std::vector<std::uint64_t> strides(shape.size(), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) strides[axis] = strides[axis - 1] * shape[axis - 1];
  std::vector<std::uint64_t> index(shape.size());
  std::uint64_t stored = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; first /= shape[axis]) {
    index[axis] = first % shape[axis];
    stored += index[axis] * strides[axis];
  }

  for (std::uint64_t done = 0; done < count; ++done) {
    std::memcpy(to + done * Width, from + stored * Width, Width);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      stored += strides[axis];
      if (++index[axis] < shape[axis]) break;
      stored -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

/// Fetches any run of a file's elements as the library takes them. Several threads may use it at once.
class ElementReader {
 public:
  ElementReader(FileContent file, NpyHeader header, StoredType type)
      : file_(std::move(file)), header_(std::move(header)), type_(type) {
    // Axes of length 1 change no order.
    std::erase(header_.shape, 1);
  }

  [[nodiscard]] const char* stored() const { return file_.bytes.data() + header_.data_offset; }

  [[nodiscard]] bool is_usable_as_stored() const {
    return !is_transposed() && !type_.swapped && !type_.is_boolean &&
           reinterpret_cast<std::uintptr_t>(stored()) % width_ == 0;
  }

  void read(std::uint64_t first, std::uint64_t count, char* to) {
    const std::uint64_t step = progress_step / width_;
    for (std::uint64_t done = 0; done < count; done += step) {
      const std::uint64_t length = std::min(step, count - done);
      copy(first + done, length, to + done * width_);
      convert(to + done * width_, length);
      show_progress(length * width_);
    }
  }

 private:
  [[nodiscard]] bool is_transposed() const { return header_.fortran_order && header_.shape.size() > 1; }

  void copy(std::uint64_t first, std::uint64_t count, char* to) const {
    if (is_transposed()) {
      const auto rearrange = width_ == 1   ? transpose<1>
                             : width_ == 2 ? transpose<2>
                             : width_ == 4 ? transpose<4>
                                           : transpose<8>;
      rearrange(stored(), header_.shape, first, count, to);
    } else if (file_.read_at) {
      file_.read_at(header_.data_offset + first * width_, count * width_, to);
    } else {
      std::memcpy(to, stored() + first * width_, count * width_);
    }
  }

  void convert(char* elements, std::uint64_t count) const {
    char* const end = elements + count * width_;
    // As in NumPy, any byte but 0 is true.
    if (type_.is_boolean)
      std::replace_if(
          elements, end, [](char byte) { return byte != 0; }, 1);
    for (char* element = elements; type_.swapped && element != end; element += width_)
      std::reverse(element, element + width_);
  }

  /// The status line lasts for one pass over the file.
  void show_progress(std::uint64_t more_bytes) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t total = file_.bytes.size() - header_.data_offset;
    if (!progress_) progress_.emplace(file_.name, total);
    bytes_done_ = (bytes_done_ + more_bytes) % total;
    bytes_done_ != 0 ? progress_->update(bytes_done_) : progress_.reset();
  }

  const FileContent file_;
  NpyHeader header_;
  const StoredType type_;
  const std::size_t width_ = Type(type_.scalar).size();

  std::mutex mutex_;
  std::optional<Progress> progress_;
  std::uint64_t bytes_done_ = 0;
};

}  // namespace

HostArray read_npy(const FileContent& file) {
  const NpyHeader header = read_npy_header(file);
  const StoredType type = stored_type(header.descr, file.name);
  const auto elements = std::make_shared<ElementReader>(file, header, type);

  HostArray array;
  array.scalar = type.scalar;
  array.size = element_count(header, Type(type.scalar).size(), file);
  array.places = RowPlaces(file.name, "");
  array.reader = [elements](std::uint64_t first, std::uint64_t count, void* destination) {
    elements->read(first, count, static_cast<char*>(destination));
  };
  if (elements->is_usable_as_stored()) {
    array.data = elements->stored();
    array.owner = file.owner;
  }
  if (file.bytes.size() <= most_held_bytes) {
    if (array.data != nullptr) touch_pages(file);
    array.fetch_all();
  }
  return array;
}

}  // namespace cltally::cli
