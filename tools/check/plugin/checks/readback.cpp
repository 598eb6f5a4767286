#include "check/plugin/checks/readback.hpp"

#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

#include <cstring>

#include "check/plugin/checks/origins.hpp"
#include "check/plugin/host_state.hpp"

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
      origins().report(mark, nullptr, "reaches the host");
    }
  }
  return gaps;
}

bool holds_count(const Buffer& buffer, std::int64_t count) {
  constexpr std::size_t largest_counter_buffer = 64;
  if (buffer.last_writing_launch == 0 || buffer.size > largest_counter_buffer ||
      buffer.role.element.number == Element::Number::floating) {
    return false;
  }
  std::int32_t word = -1;
  std::memcpy(&word, buffer.data, std::min(buffer.size, sizeof word));
  return buffer.size <= 2 * buffer.role.element.size && word == count && buffer.shadow.is_defined(0, 1);
}

/// Reading a list's whole capacity is fine, since a count tells the host where to stop.
bool is_spare_capacity(const Buffer& buffer, const Gaps& gaps, const Buffers& all_buffers) {
  if (!gaps.field.empty()) return false;
  if (buffer.role.appended_to) return gaps.last_written < 0 || gaps.indices.low > 0;
  return gaps.last_written < gaps.indices.low && !buffer.role.variable.empty() &&
         llvm::any_of(all_buffers, [&](const std::shared_ptr<Buffer>& other) {
           return other && other.get() != &buffer && holds_count(*other, gaps.indices.low);
         });
}

void report_gaps(const Buffer& buffer, const Gaps& gaps) {
  const Buffer::Role& role = buffer.role;
  const auto describe = [&](Finding& finding) {
    finding.why =
        "The host gets whatever was in that memory before, which is often zero on the first run only.";
    if (role.variable.empty()) {
      finding.summary = fmt::format("the host reads a buffer of {} that it never wrote or gave to a kernel",
                                    counted(buffer.size, "byte"));
      finding.fix =
          "Check that this is the buffer that the kernel received, and that the launch comes first.";
      return;
    }
    finding.kernel = role.kernel;
    finding.variable = role.variable;
    finding.replacement = role.replacement;
    finding.cause = "never written";
    finding.summary = fmt::format(
        "the host reads {}[{}]{}, which nothing wrote (unwritten: {} of the {} read)", role.variable,
        gaps.indices.low, gaps.field, gaps.count, counted(gaps.elements, "element"));
    finding.excerpts = {role.writer};
    finding.fix =
        "Write every element on every path and launch enough work-items to cover them, or clear the buffer "
        "first with clEnqueueFillBuffer, or read only the part that was written.";
  };
  Finding& finding = journal().record(fmt::format("unwritten {} {}", role.kernel, role.variable),
                                      Kind::unwritten_output, describe);
  finding.count += gaps.count - 1;
  finding.indices.include(gaps.indices);
}

void remember_for_sweep(const Buffer& buffer, std::size_t offset, std::size_t size) {
  constexpr std::size_t values_kept = 1024;
  const Buffer::Role& role = buffer.role;
  Readback& readback = journal().readback(role.kernel + " " + role.variable);
  readback.kernel = role.kernel;
  readback.variable = role.variable;
  readback.writer = role.writer;
  readback.bytes += size;
  readback.hash = readback.hash * 31 + llvm::xxHash64(llvm::makeArrayRef(buffer.data + offset, size));
  for (std::size_t at = offset;
       at + role.element.size <= offset + size && readback.first_values.size() < values_kept;
       at += role.element.size) {
    readback.first_values.push_back(role.element.show(buffer.data + at));
  }
  journal().save();
}

}  // namespace

void check_readback(Buffer& buffer, std::size_t offset, std::size_t size, const Buffers& all_buffers) {
  if (journal().wants_readbacks() && buffer.last_writing_launch != 0)
    remember_for_sweep(buffer, offset, size);
  origins().buffer_is_read(buffer);
  if (buffer.shadow.is_defined(offset, size)) return;
  const Gaps gaps = find_gaps(buffer, offset, size);
  if (gaps.count > 0 && !host_state().excuses(buffer) && !is_spare_capacity(buffer, gaps, all_buffers)) {
    report_gaps(buffer, gaps);
  }
}

}  // namespace cltally::check
