#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "check/report/finding.hpp"

// A plain record of each kind of fault. A detector fills one in, and `describe` puts it into words, so that
// both engines explain a fault alike.
namespace cltally::check {

enum class Space : std::uint8_t { global, local, private_ };
enum class Mode : std::uint8_t { read, write, atomic };

const char* verb_for(Mode mode);

/// "work-item 7" or "work-item (3, 4)".
std::string work_item(const std::vector<std::int64_t>& global_id);

/// Memory as a kernel names it: a pointer argument, or a variable.
struct Object {
  std::string name;
  Space space = Space::global;
  std::size_t size = 0;
  std::size_t element_size = 1;
  std::vector<std::int64_t> row_lengths;  ///< Of all dimensions but the first: {8} for `tile[4][8]`.
  bool is_scalar = false;
  bool is_argument = false;
  bool is_sub_buffer = false;
  bool is_null = false;
  std::uint64_t buffer = 0;  ///< Tells one buffer from another, whatever kernels call it.

  std::size_t length() const { return size / element_size; }
  std::int64_t index_at(std::int64_t offset) const;
  /// "tile[1][3]", or just the name of a scalar.
  std::string element_at(std::int64_t offset) const;
};

/// One work-item's step.
struct Deed {
  std::string who;
  Mode mode = Mode::read;
  Excerpt place;
  std::vector<Excerpt> calls;  ///< That led to `place` in a helper function, innermost first.

  /// The place with a label, and then the calls.
  std::vector<Excerpt> quoted(const std::string& label) const;
};

// Memory.

struct Overrun {
  enum class Index : std::uint8_t { computed, from_data, from_counter };
  Object object;
  Deed deed;
  std::int64_t offset;  ///< Of the first byte that is outside.
  std::int64_t end;
  Index index;
};

/// An index past one row or member, whatever lies there.
struct RowOverrun {
  Object object;
  Deed deed;
  std::int64_t index;
  std::uint64_t length;
};

struct WildPointer {
  Deed deed;
};

struct Misalignment {
  Object object;
  Deed deed;
  std::int64_t offset;
  std::size_t size;
};

struct ForbiddenAccess {
  enum class Because : std::uint8_t { read_only, write_only, mapped };
  Object object;
  Deed deed;
  std::int64_t offset;
  Because because;
};

struct UnwrittenRead {
  Object object;
  Deed deed;
  std::int64_t offset;
  std::string effect;  ///< Completes "the value ...". Empty if the engine does not know.
  Excerpt use;
};

struct UnreadInput {
  Object object;
  Excerpt place;
  std::size_t elements_read;
  std::uint64_t groups;
};

struct ImageOverrun {
  std::string image;
  Deed deed;
  std::vector<double> coordinate;
  std::vector<std::size_t> extent;
};

struct ImageMismatch {
  std::string image;
  Deed deed;
  std::string function;
  std::uint32_t channel_type;
};

/// A sampler that interpolates or normalises where only whole numbers have a meaning.
struct SamplerMismatch {
  std::string image;
  Deed deed;
  std::string function;
};

// Order among work-items.

struct Race {
  /// Worst first. All but the first are warnings.
  enum class Grade : std::uint8_t { harmful, local_fence_only, missing_fence, equal_values };
  Object object;
  Deed earlier;
  Deed later;
  std::int64_t offset;
  Grade grade;
  bool same_group;
  bool barrier_between;
  bool same_site;
  bool is_update;  ///< The two are the write and the read of one `a[i] += x`.
  bool kernel_uses_id;
};

struct Divergence {
  std::uint64_t group;
  Deed waiter;
  std::string absentee;
  std::size_t arrived;  ///< Zero if they were not counted.
  std::size_t group_size;
  std::vector<Deed> elsewhere;
};

struct MisusedCopy {
  Excerpt place;
  bool never_awaited;
};

// Arithmetic.

struct UndefinedArithmetic {
  enum class Operation : std::uint8_t { division, conversion, mul24, overflow };
  Operation operation;
  Deed deed;
  std::string expression;  ///< With its values: "100 / 0".
  std::string type;        ///< That the result does not fit.
  std::string effect;      ///< Completes "the value ...". An overflow without one is a warning.
  Excerpt use;
};

// The host.

/// A command, as one side of a missing wait.
struct CommandUse {
  std::string command;  ///< "clEnqueueReadBuffer" or "launch 3 of kernel k".
  unsigned queue;
  Mode mode;
};

struct UnorderedCommands {
  CommandUse earlier;
  CommandUse later;
  std::string memory;
  std::size_t begin;  ///< Of the bytes that both touch; equal to `end` in the host's memory.
  std::size_t end;
};

struct EarlyHost {
  enum class Act : std::uint8_t { changes_source, changes_destination, copies_destination, never_waits };
  Act act;
  std::string command;
  std::string memory;
};

struct EarlyProfiling {
  std::string command;
};

struct UnwrittenOutput {
  std::string variable;  ///< Empty if no kernel ever had the buffer.
  Excerpt writer;
  std::size_t buffer_size;
  std::int64_t first_index;
  std::string field;
  std::uint64_t unwritten;
  std::uint64_t elements_read;
};

struct Leak {
  std::string noun;
  std::string call;
  std::string release;
};

Finding describe(const Overrun& fault);
Finding describe(const RowOverrun& fault);
Finding describe(const WildPointer& fault);
Finding describe(const Misalignment& fault);
Finding describe(const ForbiddenAccess& fault);
Finding describe(const UnwrittenRead& fault);
Finding describe(const UnreadInput& fault);
Finding describe(const ImageOverrun& fault);
Finding describe(const ImageMismatch& fault);
Finding describe(const SamplerMismatch& fault);
Finding describe(const Race& fault);
Finding describe(const Divergence& fault);
Finding describe(const MisusedCopy& fault);
Finding describe(const UndefinedArithmetic& fault);
Finding describe(const UnorderedCommands& fault);
Finding describe(const EarlyHost& fault);
Finding describe(const EarlyProfiling& fault);
Finding describe(const UnwrittenOutput& fault);
Finding describe(const Leak& fault);
/// The compiler's errors, each with its message as the label.
Finding describe_build_failure(const std::vector<Excerpt>& errors);

}  // namespace cltally::check
