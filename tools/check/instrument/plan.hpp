#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/instrument/device/protocol.h"
#include "check/intercept/engine.hpp"

// What the rewriter makes of a program. Nothing here needs Clang's headers.
namespace cltally::check {

/// A place in a kernel that can report to the log.
struct CheckSite {
  Excerpt place;
  unsigned how = 0;            ///< The protocol's bits.
  std::string effect;          ///< Completes "the value ...", if garbage here is an error at once.
  bool value_is_lost = false;  ///< It goes where garbage is not followed.
  int variable = -1;           ///< The private variable or image, where the record does not say.

  // Of an access.
  std::size_t size = 0;
  std::uint64_t row_length = 0;
  bool is_shared = false;
  bool is_announced = false;  ///< An atomic that hands data over may follow.
  bool by_counter = false;
  bool by_data = false;

  // Of arithmetic, or a call.
  UndefinedArithmetic::Operation operation{};
  std::string name;  ///< The operator or function.
  std::string type;
  bool has_lanes = false;
  std::vector<std::string> spoils;

  // Of an image's read.
  std::optional<unsigned> sampler;  ///< Its bits, unless a parameter has it.
  int sampler_parameter = -1;
  bool has_whole_coordinate = false;

  Mode mode() const {
    return (how & _ck_is_atomic) != 0 ? Mode::atomic : (how & _ck_writes) != 0 ? Mode::write : Mode::read;
  }
};

struct CheckVariable {
  enum class Role : std::uint8_t { buffer, local_argument, image, declared };
  Role role = Role::declared;
  Object object;  ///< An argument's size is known only at the launch.
  int parameter = -1;
  bool may_be_written = true;
  Element element;
  int first_write = 0;  ///< A site that may write it.
  bool appended_to = false;
  bool scattered = false;
  bool per_group = true;

  /// Narrow elements get a cell each, so that neighbours do not displace each other's history.
  unsigned cell_shift() const { return object.element_size >= 4 ? 2 : object.element_size / 2; }
};

/// One kernel with its checks. After its own parameters it takes the log, the sinks, the slots for local
/// memory, a uint2 of their number and length, and local memory for a slot if that number is 0; then, in the
/// order of `variables`, the cells, marks and ulong4 of facts of each buffer, and a ulong2 of the size and
/// first cell of each local argument.
struct KernelPlan {
  std::vector<Parameter> parameters;
  Excerpt signature;
  std::vector<std::string> sources;  ///< One for each part of the program.
  std::vector<CheckSite> sites{1};   ///< Number 0 stands for none.
  std::vector<CheckVariable> variables;
  std::set<std::string> gaps;  ///< What is not checked, and why.
  std::size_t local_cells = 0;
  std::size_t sink_bytes = 128;
  bool watches_local = false;
  bool copies = false;
  bool uses_id = false;
};

/// A text that was given to the compiler.
struct SourcePart {
  std::string text;
  std::string options;
  std::vector<std::pair<std::string, std::string>> headers;
};

struct DeviceFacts {
  std::string extensions;
  unsigned version = 120;
  unsigned address_bits = 64;
  bool is_cpu = false;
  /// The #define lines that the device's compiler has for these macros, under these options.
  std::function<std::string(const std::set<std::string>& names, const std::string& options)> definitions;

  bool has(const std::string& extension) const {
    return (" " + extensions + " ").find(" " + extension + " ") != std::string::npos;
  }
};

struct ProgramPlan {
  std::vector<Excerpt> errors;  ///< Clang's.
  std::map<std::string, KernelPlan> kernels;
  std::vector<std::string> options;  ///< For the rewritten parts.
};

ProgramPlan instrument(const std::vector<SourcePart>& parts, const DeviceFacts& device);

/// Embedded by the build.
extern const char* const device_runtime;
extern const char* const opencl_base_header;

}  // namespace cltally::check
