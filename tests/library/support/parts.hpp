// Inputs in parts and on the host, for the tests of accumulators, streaming and ranks.
#pragma once

#include <cstring>
#include <vector>

#include "cltally/from_host.hpp"
#include "support/harness.hpp"

namespace cltally::test {

inline HostInput on_host(const HostArray& values) { return {values.type(), values.data(), values.size()}; }
inline HostOutput to_host(HostArray& values) { return {values.type(), values.data(), values.size()}; }

/// Five of them, one of which is empty.
inline std::vector<HostArray> uneven_parts(const HostArray& values) {
  const std::uint64_t n = values.size();
  std::vector<HostArray> parts;
  std::uint64_t first = 0;
  for (const std::uint64_t end : {n / 100, n / 3, n / 3, n - n / 7, n}) {
    parts.push_back(values.slice(first, end - first));
    first = end;
  }
  return parts;
}

inline HostArray joined(const std::vector<HostArray>& parts) {
  std::uint64_t size = 0;
  for (const HostArray& part : parts) size += part.size();
  HostArray all(parts[0].type(), size);
  std::byte* next = all.data();
  for (const HostArray& part : parts) next = std::copy_n(part.data(), part.size() * part.type().size(), next);
  return all;
}

/// What was found is that extreme of values that are not empty.
inline AssertionResult is_found(Extreme sought, const std::optional<Extremum<Value>>& found,
                                const HostArray& values) {
  if (!found) return ::testing::AssertionFailure() << "nothing was found";
  const End end = sought == Extreme::min || sought == Extreme::argmin ? End::low : End::high;
  if (sought == Extreme::min || sought == Extreme::max)
    return same(HostArray(found->value), extreme_of(end, values));
  const std::uint64_t position = position_of(end, values);
  if (found->position != position)
    return ::testing::AssertionFailure() << "position " << found->position << ", not " << position;
  return same(HostArray(found->value), values.slice(position, 1));
}

}  // namespace cltally::test
