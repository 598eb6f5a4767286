// The true moments, from MPFR.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "support/host_array.hpp"

namespace cltally::test {

struct TrueMoments {
  HostArray count;
  HostArray mean;
  HostArray variance;
  HostArray deviation;
};

/// The group of the term at a position. A term beyond the last group is left out.
using GroupOf = std::function<std::uint64_t(std::uint64_t)>;

/// By default, floats keep their type and integers give doubles.
[[nodiscard]] TrueMoments true_moments(const HostArray& terms, std::uint64_t groups, const GroupOf& group_of,
                                       std::uint64_t ddof = 0, std::optional<Type> type = {});

}  // namespace cltally::test
