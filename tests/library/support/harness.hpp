// The queues under test, transfers, and assertions that say where results differ.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cltally/cltally.hpp"
#include "support/host_array.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace cltally::test {

using ::testing::AssertionResult;

/// Spans many work-groups, and is a multiple of no tile.
constexpr std::uint64_t many = 100'003;

/// On the device and path that CLTALLY_DEVICE and CLTALLY_PATH name.
[[nodiscard]] const Queue& queue();
/// The same with every tile, budget and threshold shrunk, so that small inputs cross each switch.
[[nodiscard]] const Queue& tiny_queue();
/// Call before main returns: Oclgrind crashes if a static destructor releases an OpenCL object.
void release_queues();

[[nodiscard]] AnyArray upload(const HostArray& values, const Queue& to = queue());
/// A view that starts `offset` elements into its buffer, between cells that would spoil any result.
[[nodiscard]] AnyArray upload_at(std::uint64_t offset, const HostArray& values, const Queue& to = queue());
[[nodiscard]] HostArray download(const AnyArray& array);

/// An output full of rubbish, with guard cells on either side.
class GuardedOutput {
 public:
  GuardedOutput(Type type, std::uint64_t size, std::uint64_t offset = 16, const Queue& on = queue());

  [[nodiscard]] AnyArray view() const { return whole_.slice(offset_, size_); }
  /// The view starts with `expected`, and nothing else in the buffer has changed.
  [[nodiscard]] AssertionResult holds_only(const HostArray& expected) const;

 private:
  Queue queue_;
  AnyArray whole_;
  std::uint64_t offset_;
  std::uint64_t size_;
};

/// The same type, size and bits.
[[nodiscard]] AssertionResult same(const HostArray& actual, const HostArray& expected);
[[nodiscard]] AssertionResult same(const AnyArray& actual, const HostArray& expected);
[[nodiscard]] AssertionResult same(const Future<Value>& actual, const HostArray& expected);

/// What min or max found is that end of `values`. Any NaN stands for another.
[[nodiscard]] AssertionResult is_extreme(End end, const Future<std::optional<Value>>& actual,
                                         const HostArray& values);
/// What argmin or argmax found is the position of that end, with the element there.
[[nodiscard]] AssertionResult is_extreme(End end, const FutureExtremum<Value>& actual,
                                         const HostArray& values);

/// The call throws UsageError, and the message contains `word`.
[[nodiscard]] AssertionResult refused(const std::string& word, const std::function<void()>& call);
/// The call throws an IndexError that names this position of `index` and the value there.
[[nodiscard]] AssertionResult reports_bad_index(const HostArray& index, std::uint64_t position,
                                                const std::function<void()>& call);

}  // namespace cltally::test
