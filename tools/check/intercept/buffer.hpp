#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "check/intercept/shadow.hpp"
#include "check/intercept/timeline.hpp"
#include "check/report/finding.hpp"

namespace cltally::check {

/// A buffer's element type, kept after the program that declared it is gone.
struct Element {
  struct Field {
    std::string name;
    std::size_t offset;
    std::size_t size;
  };
  enum class Number { other, signed_integer, unsigned_integer, floating };

  std::size_t size = 1;
  std::vector<Field> fields;  ///< A struct's scalar members, without padding, arrays and unions.
  Number number = Number::other;
  std::size_t number_size = 1;  ///< Less than `size` for a vector.

  /// True for a member's name such as `pad` or `reserved`.
  static bool is_filler(std::string name);
};

/// One allocation of global memory, with what has happened to it. Sub-buffers share their parent's.
struct Buffer {
  static inline std::uint64_t buffers_made = 0;
  const std::uint64_t serial = ++buffers_made;
  cl_mem memory = nullptr;  ///< Null once it is released.
  std::size_t size = 0;
  Shadow shadow;

  /// A buffer has no name of its own, so it goes by the argument that last wrote or else received it.
  struct Role {
    std::string kernel;
    std::string variable;
    Excerpt writer;
    Element element;
    std::size_t offset = 0;
    bool appended_to = false;  ///< At positions from an atomic counter.
    bool scattered = false;    ///< At positions that depend on the data.
    bool per_group = false;    ///< With a partial result for each work-group.
    LaunchShape launch;
  };
  Role role;
  std::uint64_t last_writing_launch = 0;  ///< Zero if no kernel has written it.
  std::string name() const {
    return role.variable.empty() ? "a buffer of " + counted(size, "byte") : role.variable;
  }

  struct Mapping {
    Spans bytes;
    bool writable;
    const void* pointer;
    Spans host;
  };
  std::vector<Mapping> mappings;
  std::vector<Use> uses;

  /// A finding and its count, if the host has read the buffer before any use. Writing it back withdraws them.
  std::pair<std::string, std::uint64_t> blank_read;
  std::string excused_by;      ///< A failed call that would have written it.
  std::string unread_finding;  ///< Stands until a launch reads more of it.

  /// What only the engine knows.
  struct Extension {
    virtual ~Extension() = default;
  };
  std::unique_ptr<Extension> extension;
};

struct ImageShape {
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  std::size_t pixel_size = 0;                  ///< Zero for a buffer.
  std::array<std::size_t, 3> extent{1, 1, 1};  ///< An array's layers follow its last dimension.
  std::size_t axes = 0;
  cl_channel_type channel_type = 0;

  bool is_array() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
};

/// The part of a buffer that a cl_mem stands for. An image counts as its pixels, row after row.
struct View {
  std::shared_ptr<Buffer> buffer;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::uint64_t flags = 0;
  const void* context = nullptr;
  const void* parent = nullptr;
  ImageShape image{};
};

}  // namespace cltally::check
