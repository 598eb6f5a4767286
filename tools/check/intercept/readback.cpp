#include "check/intercept/readback.hpp"

#include <fmt/format.h>

#include <cstring>

#include "check/intercept/hooks.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

/// The unwritten elements of a region.
struct Gaps {
  std::uint64_t count = 0;
  std::uint64_t elements = 0;
  Range indices;
  std::string field;  ///< Set if the first gap is one member of a struct.
  std::int64_t last_written = -1;
};

/// The highest mark in the bytes if none of them is defined; else `defined`.
Mark mark_of_all(const Shadow& shadow, std::size_t start, std::size_t end) {
  Mark highest = defined;
  for (std::size_t byte = start; byte < end; ++byte) {
    if (shadow.at(byte) == defined) return defined;
    highest = std::max(highest, shadow.at(byte));
  }
  return highest;
}

Gaps find_gaps(const Buffer& buffer, std::size_t offset, std::size_t size) {
  const Element& element = buffer.role.element;
  const auto step = static_cast<std::int64_t>(element.size);
  Gaps gaps;
  for (std::size_t start = offset - offset % element.size; start < offset + size; start += element.size) {
    const auto mark_of = [&](std::size_t from, std::size_t length) {
      return mark_of_all(buffer.shadow, std::max(start + from, offset),
                         std::min(start + from + length, offset + size));
    };
    // Padding, spare lanes and the rest of a short string may stay unwritten; a struct's fields may not.
    Mark mark = mark_of(0, element.size);
    if (mark == defined && start < offset) continue;
    for (auto field = element.fields.begin(); mark == defined && field != element.fields.end(); ++field) {
      mark = mark_of(field->offset, field->size);
      if (mark == unwritten && gaps.count == 0) gaps.field = field->name;
    }

    ++gaps.elements;
    const std::int64_t index = static_cast<std::int64_t>(start - buffer.role.offset) / step;
    if (mark == unwritten) {
      ++gaps.count;
      gaps.indices.include(index);
    } else {
      gaps.last_written = index;
      if (mark >= first_origin) engine().garbage_reaches_host(mark);
    }
  }
  return gaps;
}

template <typename T>
T read_as(const unsigned char* bytes, std::size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, bytes, size);
  return value;
}

/// The number in a buffer that looks like a counter, or -1.
std::int64_t count_in(Buffer& buffer) {
  const Element& element = buffer.role.element;
  if (buffer.last_writing_launch == 0 || buffer.size > std::min<std::size_t>(2 * element.size, 64) ||
      element.number == Element::Number::floating) {
    return -1;
  }
  engine().fetch_marks(buffer);
  if (!buffer.shadow.is_defined(0, 1)) return -1;
  const std::vector<unsigned char> bytes =
      engine().contents(buffer, 0, std::min<std::size_t>(buffer.size, 4));
  return read_as<std::int32_t>(bytes.data(), bytes.size());
}

/// Reading a list's whole capacity is fine, since a count tells the host where to stop.
bool is_spare_capacity(const Buffer& buffer, const Gaps& gaps) {
  const Buffer::Role& role = buffer.role;
  if (!gaps.field.empty() || role.variable.empty()) return false;
  if (role.appended_to) return gaps.last_written < 0 || gaps.indices.low > 0;
  // Scratch space has room for more work-groups than ran. If it is raw bytes, it has gaps for alignment too.
  const bool is_tail = gaps.last_written < gaps.indices.low;
  if (role.per_group && volume(role.launch.local) > 1 && (is_tail || role.element.size == 1)) return true;
  if (!is_tail) return false;
  if (role.scattered && gaps.indices.low > 0) return true;

  // The count of a partition gives the length of one part, and so of the other.
  const auto capacity = static_cast<std::int64_t>(buffer.size / role.element.size);
  return std::any_of(views().begin(), views().end(), [&](const auto& entry) {
    Buffer& other = *entry.second.buffer;
    const std::int64_t count = &other == &buffer ? -1 : count_in(other);
    return count == gaps.indices.low || (role.scattered && count == capacity - gaps.indices.low);
  });
}

void report_gaps(Buffer& buffer, const Gaps& gaps) {
  const Buffer::Role& role = buffer.role;
  const std::string key = fmt::format("unwritten {} {}", role.kernel, role.variable);
  if (role.variable.empty()) {
    // To fall back to the CPU, a library fetches its new output buffer, and then overwrites the copy.
    if (is_called_by("opencv") || is_called_by("cv2")) return;
    buffer.blank_read = {key, buffer.blank_read.second + gaps.count};
  }
  Finding& finding = journal().record(key, [&] {
    Finding fresh = describe(UnwrittenOutput{role.variable, role.writer, buffer.size, gaps.indices.low,
                                             gaps.field, gaps.count, gaps.elements});
    fresh.kernel = role.kernel;
    fresh.launch = role.launch;
    return fresh;
  });
  finding.count += gaps.count - 1;
  finding.indices.include(gaps.indices);
}

std::string shown(const Element& element, const unsigned char* bytes, std::size_t size) {
  if (element.number == Element::Number::other || element.number == Element::Number::floating) {
    return fmt::format("bytes {:02x}", fmt::join(bytes, bytes + std::min<std::size_t>(size, 32), ""));
  }
  const auto bits = read_as<std::uint64_t>(bytes, size);
  if (element.number == Element::Number::unsigned_integer) return fmt::to_string(bits);
  return fmt::to_string(static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size));
}

void remember_for_sweep(const Buffer& buffer, const Span& run) {
  const Buffer::Role& role = buffer.role;
  const Element& element = role.element;
  const std::vector<unsigned char> bytes = engine().contents(buffer, run.begin, run.end - run.begin);
  Readback& readback = journal().readback(role.kernel + " " + role.variable);
  readback.kernel = role.kernel;
  readback.variable = role.variable;
  readback.writer = role.writer;
  readback.launch = role.launch;

  const std::size_t step = element.number == Element::Number::other ? element.size : element.number_size;
  if (element.number == Element::Number::floating && step >= sizeof(float)) {
    readback.is_single_precision = step == sizeof(float);
    for (std::size_t at = 0; at + step <= bytes.size(); at += step) {
      readback.add_float((readback.bytes + at) / step,
                         step == sizeof(float) ? read_as<float>(&bytes[at]) : read_as<double>(&bytes[at]));
    }
  } else {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    readback.hash = readback.hash * 31 + std::hash<std::string_view>()(text);
    for (std::size_t at = 0;
         at + step <= bytes.size() && readback.first_values.size() < Readback::values_kept; at += step) {
      readback.first_values.push_back(shown(element, &bytes[at], step));
    }
  }
  readback.bytes += bytes.size();
}

}  // namespace

void check_readback(Buffer& buffer, const Spans& bytes) {
  engine().fetch_marks(buffer);
  engine().host_reads(buffer);
  for (const Span& run : bytes.runs()) {
    if (journal().wants_readbacks() && buffer.last_writing_launch != 0) remember_for_sweep(buffer, run);
    if (buffer.shadow.is_defined(run.begin, run.end - run.begin)) continue;
    const Gaps gaps = find_gaps(buffer, run.begin, run.end - run.begin);
    if (gaps.count > 0 && !host_state().excuses(buffer) && !is_spare_capacity(buffer, gaps))
      report_gaps(buffer, gaps);
  }
  if (journal().wants_readbacks()) journal().save();
}

}  // namespace cltally::check
