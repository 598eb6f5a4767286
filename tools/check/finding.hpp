#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cltally::check {

/// In the order of the report: the most basic cause first.
enum class Kind : std::uint8_t {
  build,
  api,
  barrier_divergence,
  out_of_bounds,
  access_flags,
  race,
  uninitialized,
  unwritten_output,
  unread_input,
  device_dependent,
};

inline constexpr std::array<std::string_view, 10> kind_names = {
    "build", "api",           "barrier-divergence", "out-of-bounds", "access-flags",
    "race",  "uninitialized", "unwritten-output",   "unread-input",  "device-dependent"};

constexpr std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }
constexpr bool is_warning(Kind kind) { return kind == Kind::unread_input || kind == Kind::device_dependent; }

/// A quoted line of kernel source, with a remark on one column.
struct Excerpt {
  std::string file;  ///< Empty for the program's own source text.
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
  std::string label;
};

struct Range {
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = std::numeric_limits<std::int64_t>::min();

  bool empty() const { return low > high; }
  void include(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  void include(std::int64_t value) { include({value, value}); }
};

/// A fault's first occurrence in words, and its repeats as a count and ranges, so that it has a fixed size.
struct Finding {
  Kind kind = Kind::api;
  std::string kernel;
  std::string variable;
  std::string summary;
  std::vector<Excerpt> excerpts;  ///< The first is the finding's own line.
  std::string why;
  std::string fix;
  std::string replacement;  ///< The cltally operation that does the kernel's job.
  std::string device;       ///< Set when only a device of the sweep showed the fault.

  std::uint64_t sequence = 0;  ///< Orders findings by first occurrence.
  std::uint64_t count = 0;
  Range indices;
  std::array<Range, 3> work_items;  ///< Global ids, by dimension.

  std::string cause;  ///< Findings of one kind, kernel, variable and non-empty cause are reported as one.
  bool in_local_memory = false;
  bool exceeds_device_limit = false;
  bool withdrawn = false;  ///< Later events showed it to be harmless, or the effect of another finding.

  unsigned line() const { return excerpts.empty() ? 0 : excerpts.front().line; }
};

inline void include_work_item(Finding& finding, const std::vector<std::int64_t>& id) {
  for (std::size_t axis = 0; axis < id.size(); ++axis) finding.work_items.at(axis).include(id[axis]);
}

/// Everything that the host read from one kernel argument.
struct Readback {
  std::string kernel;
  std::string variable;
  Excerpt writer;
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;
  std::vector<std::string> first_values;
};

/// What the plug-in hands to the driver.
struct Observations {
  std::map<std::string, Finding> findings;
  std::map<std::string, Readback> readbacks;
  std::map<std::string, std::string> obstacles;  ///< Reasons why part of the program was not checked.
};

std::string serialize(const Observations& observations);
Observations deserialize(const std::string& text);

/// "1 time", "4,032 times".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace cltally::check
