// What select, partition, unique, run-length encode and expand share: columns, capacities and passes.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cltally/select.hpp"
#include "ops/one_pass.hpp"

namespace cltally::detail {

/// Throws UsageError, naming `argument`, if there is an array and it holds another type.
void require_holds(const std::optional<AnyArray>& into, Type type, const char* argument);

/// Throws UsageError unless the integer type can hold `greatest`, which is the input's `what`.
void require_range(Type type, std::uint64_t greatest, const char* what);

/// `wanted`, or else the size of the shortest array, if any. Throws UsageError if an array is too short.
std::optional<std::uint64_t> checked_capacity(const std::vector<std::optional<AnyArray>>& arrays,
                                              std::optional<std::uint64_t> wanted);

/// The columns that one set of positions fills.
struct Side {
  /// At least one.
  std::vector<Column> columns;
  std::uint64_t capacity;
  /// What the caller knows their `into` as.
  const char* argument;

  [[nodiscard]] bool has_column(bool tested) const {
    return std::ranges::any_of(columns, [&](const Column& column) { return !column.from == tested; });
  }
};

/// Throws UsageError unless the columns suit `values`. None means one default column.
Side checked_side(const AnyInput& values, std::vector<Column> columns, std::optional<std::uint64_t> capacity,
                  const char* argument);

/// The values, absent wherever a column is, so that no element need be made up for one.
Node complete_rows(const AnyInput& values, const Side& side);

void declare_reads(Call& call, const Side& side);
void declare_writes(Call& call, const Side& side);

/// For the kernels that pack the side's items in local memory. The portable single pass ignores `tuning`.
Shape select_shape(const Call& call, const KernelTuning& tuning, const InputNode& terms, const Side& side);

/// The arrays of a Selection that is being made.
struct Filling {
  std::vector<AnyArray> columns;
  AnyArray needed;
  std::uint64_t capacity;
};

/// Adds the side's columns and count to a program that has the input "term". See src/ops/select/mark.cl.
/// A second side reads the inputs that the first added.
Filling add_side(Call& call, Program& program, const Node& terms, const Side& side, bool is_second = false);

Selection finish_selection(Call& call, Filling filling);

/// Adds `file` and launches its select_tiles, which carries `counts` counts from tile to tile.
template <class... Arguments>
void select_in_one_pass(Call& call, Program& program, const char* file, const InputNode& terms,
                        std::size_t counts, const Arguments&... extra) {
  const bool is_long = terms.size > UINT32_MAX;
  program.define("LONG_INPUT", is_long).file(file);
  launch_in_one_pass(call, program, "select_tiles", terms, counts * (is_long ? 8 : 4), extra...);
}

/// A CPU's select. See src/ops/select/cpu/select.cl.
class SpanSelect {
 public:
  SpanSelect(const Call& call, const InputNode& terms, const Shape& shape);

  [[nodiscard]] std::uint64_t workers() const { return workers_; }

  /// `highest` is for an argmax, and has room for each worker's.
  void run(Call& call, Program& program, bool keeps_rest, std::uint64_t capacity,
           const Buffer& highest) const;

 private:
  std::uint64_t n_;
  std::uint64_t term_bytes_;
  std::uint64_t span_tiles_;
  std::uint64_t spans_;
  std::uint64_t workers_;
};

/// A select in two passes. See src/ops/select/mark_chunks.cl.
class MarkedRounds {
 public:
  MarkedRounds(Call& call, const InputNode& terms, const Shape& shape);

  [[nodiscard]] std::uint64_t chunks() const { return chunks_; }

  /// `highest` is for an argmax, and `extra` for write_chunks.
  template <class... Arguments>
  void run(Call& call, const Program& program, bool keeps_rest, const Buffer& highest,
           const Arguments&... extra) const {
    for (std::uint64_t first = 0; first < chunks_; first += round_.count) {
      const std::uint64_t groups = std::min(round_.count, chunks_ - first);
      const auto chunk = static_cast<std::uint32_t>(first);
      call.launch(program, "mark_chunks", groups, n_, round_.length, chunk, marks_, counts_, keeps_rest,
                  highest);
      call.launch(program, "write_chunks", groups, n_, round_.length, chunk, marks_, counts_, extra...);
    }
  }

 private:
  std::uint64_t n_;
  Chunks round_{};
  std::uint64_t chunks_ = 0;
  Buffer marks_;
  Buffer counts_;
};

/// A program with the inputs that src/ops/select/mark.cl needs. Without `where` it keeps the heads of runs.
Program marking_program(Shape shape, const Node& terms, const Node& where, bool with_argmax = false);

/// For a program that keeps the heads of runs: lets it look across absent elements, if there can be any.
/// It may launch kernels.
void bridge_gaps(Call& call, Program& program, const Node& terms);

/// Throws UsageError if there is no such column.
const AnyArray& column_at(const std::vector<AnyArray>& columns, std::size_t column);

}  // namespace cltally::detail
