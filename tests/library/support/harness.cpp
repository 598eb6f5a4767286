#include "support/harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace cltally::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionSuccess;

constexpr std::uint64_t guard_cells = 64;

std::optional<Queue> shared_queue;
std::optional<Queue> shared_tiny_queue;

/// As a number of any type it is far from zero, and as an index it is out of range.
HostArray rubbish(Type type, std::uint64_t size) {
  HostArray array(type, size);
  std::fill_n(array.data(), size * type.size(), std::byte{0x7b});
  return array;
}

HostArray among_rubbish(const HostArray& values, std::uint64_t offset, std::uint64_t size) {
  HostArray whole = rubbish(values.type(), size);
  const std::size_t bytes = values.type().size();
  std::copy_n(values.data(), values.size() * bytes, whole.data() + offset * bytes);
  return whole;
}

std::string describe_cell(const HostArray& array, std::uint64_t cell) {
  std::ostringstream text;
  text.precision(20);
  text << array.at(cell) << " (0x" << std::hex << array.bits(cell) << ")";
  return text.str();
}

AssertionResult same_or_both_nan(const Value& actual, const HostArray& expected) {
  const HostArray found(actual);
  if (found.type() == expected.type() && std::isnan(found.at(0)) && std::isnan(expected.at(0))) {
    return AssertionSuccess();
  }
  return same(found, expected);
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

const Queue& queue() {
  if (!shared_queue) shared_queue.emplace();
  return *shared_queue;
}

const Queue& tiny_queue() {
  if (!shared_tiny_queue) {
    const char* setting = std::getenv("CLTALLY_TUNING");
    const std::string before = setting != nullptr ? setting : "";
    setenv("CLTALLY_TUNING", "tiny", 1);
    shared_tiny_queue.emplace();
    if (before.empty()) {
      unsetenv("CLTALLY_TUNING");
    } else {
      setenv("CLTALLY_TUNING", before.c_str(), 1);
    }
  }
  return *shared_tiny_queue;
}

void release_queues() {
  shared_queue.reset();
  shared_tiny_queue.reset();
}

AnyArray upload(const HostArray& values, const Queue& to) {
  return AnyArray::copy(to, values.type(), values.data(), values.size());
}

AnyArray upload_at(std::uint64_t offset, const HostArray& values, const Queue& to) {
  const HostArray whole = among_rubbish(values, offset, offset + values.size() + guard_cells);
  return upload(whole, to).slice(offset, values.size());
}

HostArray download(const AnyArray& array) {
  HostArray values(array.type(), array.size());
  array.read(values.data());
  return values;
}

GuardedOutput::GuardedOutput(Type type, std::uint64_t size, std::uint64_t offset, const Queue& on)
    : queue_(on),
      whole_(upload(rubbish(type, offset + size + guard_cells), on)),
      offset_(offset),
      size_(size) {}

AssertionResult GuardedOutput::holds_only(const HostArray& expected) const {
  queue_.finish();
  return same(whole_, among_rubbish(expected, offset_, whole_.size()))
         << "; the results belong in elements [" << offset_ << ", " << offset_ + expected.size() << ")";
}

AssertionResult same(const HostArray& actual, const HostArray& expected) {
  if (actual.type() != expected.type() || actual.size() != expected.size()) {
    return AssertionFailure() << "got " << actual.size() << " of " << actual.type().name() << ", expected "
                              << expected.size() << " of " << expected.type().name();
  }
  const std::size_t bytes = actual.size() * actual.type().size();
  if (bytes == 0 || std::memcmp(actual.data(), expected.data(), bytes) == 0) return AssertionSuccess();

  AssertionResult failure = AssertionFailure();
  std::uint64_t wrong = 0;
  for (std::uint64_t cell = 0; cell < actual.cells(); ++cell) {
    if (actual.bits(cell) != expected.bits(cell) && ++wrong <= 3) {
      failure << "\n  cell " << cell << " is " << describe_cell(actual, cell) << ", expected "
              << describe_cell(expected, cell);
    }
  }
  return failure << "\n  " << wrong << " of " << actual.cells() << " cells of " << actual.type().name()
                 << " differ";
}

AssertionResult same(const AnyArray& actual, const HostArray& expected) {
  return same(download(actual), expected);
}

AssertionResult same(const Future<Value>& actual, const HostArray& expected) {
  return same(HostArray(actual.get()), expected);
}

AssertionResult is_extreme(End end, const Future<std::optional<Value>>& actual, const HostArray& values) {
  const auto found = actual.get();
  if (!found) return AssertionFailure() << "found none";
  return same_or_both_nan(*found, extreme_of(end, values));
}

AssertionResult is_extreme(End end, const FutureExtremum<Value>& actual, const HostArray& values) {
  const auto found = actual.get();
  if (!found) return AssertionFailure() << "found none";
  const std::uint64_t position = position_of(end, values);
  if (found->position != position) {
    return AssertionFailure() << "found position " << found->position << ", expected " << position
                              << ", which holds " << describe_cell(values, position);
  }
  return same_or_both_nan(found->value, values.slice(position, 1));
}

AssertionResult refused(const std::string& word, const std::function<void()>& call) {
  try {
    call();
  } catch (const UsageError& error) {
    if (contains(error.what(), word)) return AssertionSuccess();
    return AssertionFailure() << '"' << error.what() << "\" does not mention \"" << word << '"';
  }
  return AssertionFailure() << "no UsageError";
}

AssertionResult reports_bad_index(const HostArray& index, std::uint64_t position,
                                  const std::function<void()>& call) {
  const bool is_signed = index.type().is_signed();
  const auto value = is_signed ? static_cast<std::int64_t>(index.at(position))
                               : static_cast<std::int64_t>(index.bits(position));
  const std::string spelled = is_signed ? std::to_string(value) : std::to_string(index.bits(position));
  try {
    call();
  } catch (const IndexError& error) {
    if (error.position() == position && error.value() == value && contains(error.what(), spelled) &&
        contains(error.what(), std::to_string(position))) {
      return AssertionSuccess();
    }
    return AssertionFailure() << "got " << error.value() << " at " << error.position() << " (\""
                              << error.what() << "\"), expected " << spelled << " at " << position;
  }
  return AssertionFailure() << "no IndexError for " << spelled << " at " << position;
}

}  // namespace cltally::test
