#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cltally::check {

/// In the order of the report: the most basic cause first.
enum class Kind : std::uint8_t {
  build,
  api,
  missing_wait,
  barrier_divergence,
  undefined_arithmetic,
  out_of_bounds,
  image,
  access_flags,
  race,
  uninitialized,
  unwritten_output,
  missing_fence,
  unread_input,
  device_dependent,
  leak,
};

inline constexpr std::array<std::string_view, 15> kind_names = {"build",
                                                                "api",
                                                                "missing-wait",
                                                                "barrier-divergence",
                                                                "undefined-arithmetic",
                                                                "out-of-bounds",
                                                                "image",
                                                                "access-flags",
                                                                "race",
                                                                "uninitialized",
                                                                "unwritten-output",
                                                                "missing-fence",
                                                                "unread-input",
                                                                "device-dependent",
                                                                "leak"};

constexpr std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

/// A quoted line of kernel source, with a remark on one column.
struct Excerpt {
  std::string file;  ///< Empty for the program's own source text.
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
  std::string label;
  bool is_call = false;  ///< Only shows how the line before it was reached.
};

/// One call in the host program. The driver looks up `module` and `offset` to fill in the rest.
struct Frame {
  std::string function{};
  std::string file{};
  unsigned line = 0;
  std::string module{};
  std::uint64_t offset = 0;
};

struct LaunchShape {
  std::uint64_t number = 0;  ///< From 1 in each process; zero for no launch.
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;  ///< Empty while it is left to the driver.
};

inline std::uint64_t volume(const std::vector<std::uint64_t>& sizes) {
  std::uint64_t product = 1;
  for (const std::uint64_t size : sizes) product *= size;
  return product;
}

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
  bool is_warning = false;  ///< An error is something that can change a result.
  std::string kernel;
  std::string variable;
  std::string summary;
  std::vector<Excerpt> excerpts;  ///< The first is the finding's own line.
  std::string sizes;
  std::string why;
  std::string fix;
  std::string replacement;  ///< The cltally operation that does the kernel's job.
  std::string device;       ///< Set when only a device of the sweep showed the fault.
  LaunchShape launch;
  std::vector<Frame> stack;

  std::uint64_t sequence = 0;  ///< Orders findings by first occurrence.
  std::uint64_t count = 0;
  Range indices;
  std::array<Range, 3> work_items;  ///< Global ids, by dimension.

  std::string cause;  ///< Findings of one kind, kernel, variable and non-empty cause are reported as one.
  std::set<std::string> spoils;  ///< The variables whose indices come from this fault.
  std::uint64_t buffer = 0;      ///< Not zero if the cause may lie in the buffer rather than in the kernel.
  unsigned gauge = 0;            ///< From 1, if a gauge of the process's Activity decides whether it stands.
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
  static constexpr std::size_t values_kept = 1024;

  std::string kernel;
  std::string variable;
  Excerpt writer;
  LaunchShape launch;
  std::uint64_t bytes = 0;
  std::uint64_t hash = 0;  ///< Of all but finite floats.
  std::vector<std::string> first_values;

  /// Floats are compared within a tolerance, so they are kept as numbers. Beyond the first few, each entry is
  /// the sum of several.
  std::vector<double> floats;
  bool is_single_precision = false;
  void add_float(std::uint64_t position, double value);
};

/// What a checked process hands to the driver.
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
