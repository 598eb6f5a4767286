#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cltally/group_by.hpp"
#include "cltally/histogram.hpp"
#include "cltally/input.hpp"
#include "cltally/queue.hpp"
#include "cltally/total.hpp"
#include "io/text_options.hpp"

namespace cltally::cli {

/// A parsed command line. Each command uses the part that it has options for.
struct Request {
  /// Array arguments: VALUES or INDEX, and the optional others.
  std::string array;
  std::optional<std::string> through;
  std::optional<std::string> weights;
  std::optional<std::string> edges;
  /// The values of a group, whose keys are then `array`.
  std::optional<std::string> grouped;

  int base = 0;
  OutOfRange out_of_range = OutOfRange::error;
  std::optional<Type> type;
  Precision precision = Precision::exact;
  bool exclusive = false;
  std::optional<std::uint64_t> ddof;
  std::optional<Value> initial;
  std::optional<std::uint64_t> bins;
  std::optional<SampleRange> range;
  std::string where;
  std::optional<std::uint64_t> capacity;
  std::vector<GroupOp> group_ops{GroupOp::sum};

  std::string output = "-";
  TextOptions text;
  QueueOptions queue;
};

}  // namespace cltally::cli
