#pragma once

#include <cstddef>

namespace cltally::detail {

/// As memcpy, for bytes that no core will read soon. Where it can it writes past the caches, which spares
/// the memory bus a read of each line of the destination.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace cltally::detail
