// Takes host data through the device a chunk at a time. While the device works on one chunk, the next is on
// the bus and threads copy later ones into pinned memory. Output goes back in the same way.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cltally/host_data.hpp"

namespace cltally::detail {

struct DeviceChunk {
  /// The same rows of each input.
  std::vector<AnyInput> inputs;
  /// To fill with an element for each row, if there is an output.
  std::optional<AnyArray> output{};
};

/// It must wait for the device before it returns. An IndexError that it throws counts from its chunk's start.
using ChunkWork = std::function<void(const DeviceChunk&)>;

/// The first input has an element for each row, and each other a whole number of them. If any is on the
/// device already, all go there as one chunk. Chunks have at least `worthwhile_rows` if memory allows.
void for_each_chunk(const Queue& queue, const std::vector<Chunk>& inputs, const ChunkWork& work,
                    std::uint64_t worthwhile_rows = 0);

/// `out` has the input's size.
void for_each_chunk(const Queue& queue, const HostInput& input, const HostOutput& out, const ChunkWork& work);

}  // namespace cltally::detail
