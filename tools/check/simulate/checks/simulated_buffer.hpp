#pragma once

#include <set>
#include <vector>

#include "check/intercept/buffer.hpp"

namespace cltally::check {

struct SimulatedBuffer : Buffer::Extension {
  const unsigned char* data = nullptr;
  std::set<Mark> stored_garbage;  ///< Stored by a kernel, and not looked at since.
  std::vector<bool> bytes_read;   ///< By any kernel.
  std::size_t bytes_read_count = 0;
};

inline SimulatedBuffer& simulated_part(const Buffer& buffer) {
  return static_cast<SimulatedBuffer&>(*buffer.extension);
}

/// Global memory by the buffer number in Oclgrind's addresses.
using Buffers = std::vector<std::shared_ptr<Buffer>>;

}  // namespace cltally::check
