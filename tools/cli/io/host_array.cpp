#include "io/host_array.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/errors.hpp"

namespace cltally::cli {

std::string RowPlaces::describe(std::uint64_t row) const {
  const auto after =
      std::partition_point(runs_.begin(), runs_.end(), [&](const Run& run) { return run.row <= row; });
  if (after == runs_.begin()) return file_;
  const Run& run = *std::prev(after);
  return describe_line(run.line + (row - run.row));
}

std::string RowPlaces::describe_line(std::uint64_t line) const {
  return line_place(file_, line) + ", column " + column_;
}

char* HostArray::allocate(std::uint64_t elements) {
  const std::shared_ptr<void> storage(operator new(elements* Type(scalar).size()),
                                      [](void* start) { operator delete(start); });
  size = elements;
  data = storage.get();
  owner = storage;
  return static_cast<char*>(storage.get());
}

HostInput HostArray::input() const {
  return reader ? HostInput(scalar, reader, size) : HostInput(scalar, data, size);
}

void HostArray::fetch_all() {
  if (const HostInput::Reader fetch = std::exchange(reader, nullptr); fetch && data == nullptr)
    fetch(0, size, allocate(size));
}

void HostArray::remove_rows(const std::vector<std::uint64_t>& rows) {
  if (rows.empty()) return;
  fetch_all();
  const std::size_t width = Type(scalar).size();
  const auto old_owner = owner;
  const auto* old_data = static_cast<const char*>(data);
  const std::uint64_t old_size = size;

  char* out = allocate(old_size - rows.size());
  std::uint64_t first = 0;
  const auto keep_until = [&](std::uint64_t end) {
    out = std::copy(old_data + first * width, old_data + end * width, out);
    first = end + 1;
  };
  for (const std::uint64_t row : rows) keep_until(row);
  keep_until(old_size);
  removed_rows = rows;
  empty_rows.clear();
}

std::uint64_t HostArray::row_of(std::uint64_t position) const {
  std::uint64_t row = position;
  for (const std::uint64_t removed : removed_rows) {
    if (removed > row) break;
    ++row;
  }
  return row;
}

}  // namespace cltally::cli
