#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "check/finding.hpp"
#include "check/plugin/checks/shadow.hpp"
#include "check/plugin/code/element.hpp"

namespace cltally::check {

/// One allocation of global memory, with what has happened to it. Sub-buffers share their parent's.
struct Buffer {
  const unsigned char* data = nullptr;
  std::size_t size = 0;
  Shadow shadow;

  /// A buffer has no name of its own, so it goes by the argument that last wrote or else received it.
  struct Role {
    std::string kernel;
    std::string variable;
    std::string replacement;
    Excerpt writer;
    Element element;
    std::size_t offset = 0;
    bool appended_to = false;
  };
  Role role;
  std::uint64_t last_writing_launch = 0;  ///< Zero if no kernel has written it.

  struct Mapping {
    std::size_t offset;
    std::size_t size;
    bool writable;
  };
  std::vector<Mapping> mappings;

  std::set<Mark> copied_garbage;  ///< Copied in by a kernel, and not looked at since.
  std::string excused_by;         ///< A failed call that would have written it.

  std::vector<bool> bytes_read;  ///< By any kernel.
  std::size_t bytes_read_count = 0;
  std::string unread_finding;
};

/// Global memory by the buffer number in Oclgrind's addresses.
using Buffers = std::vector<std::shared_ptr<Buffer>>;

/// The part of a buffer that a cl_mem stands for.
struct View {
  std::shared_ptr<Buffer> buffer;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::uint64_t flags = 0;
  const void* context = nullptr;
};

}  // namespace cltally::check
