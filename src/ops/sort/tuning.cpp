#include "ops/sort/tuning.hpp"

namespace cltally::detail {

KernelTuning sort_tuning(const Tuning& tuning, Path path, bool with_values) {
  // Measured on an H200.
  const KernelTuning own = {
      .group = 256, .rows = 8, .groups_per_unit = 4, .registers = with_values ? 128U : 80U};
  // Select's entry suits the other paths. It is also followed where a device or a test has shrunk it.
  return path == Path::nvidia && own.group <= tuning.select.group ? own : tuning.select;
}

}  // namespace cltally::detail
