#include "ops/select/tuning.hpp"

namespace cltally::detail {
namespace {

/// Measured on an H100.
KernelTuning on_nvidia(Rearranging operation) {
  switch (operation) {
    case Rearranging::partition:
      return {.group = 256, .rows = 8, .registers = 80};
    case Rearranging::run_lengths:
      return {.group = 128, .rows = 8};
    case Rearranging::expand:
      break;
  }
  return {.group = 256, .rows = 4, .groups_per_unit = 16};
}

}  // namespace

KernelTuning tuning_of(Rearranging operation, const Tuning& tuning, Path path) {
  // Select's entry suits the other paths. It is also followed where a device or a test has shrunk it.
  const KernelTuning own = on_nvidia(operation);
  return path == Path::nvidia && own.group <= tuning.select.group ? own : tuning.select;
}

}  // namespace cltally::detail
