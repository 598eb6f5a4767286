#include "tuning/sort_tuning.hpp"

#include <algorithm>

namespace cltally::detail {

KernelTuning sort_tuning(const Tuning& tuning, Path path, bool with_values) {
  KernelTuning sort = tuning.select;
  if (path == Path::nvidia) {
    constexpr std::uint64_t registers_per_unit = 65536;
    sort.groups_per_unit = tuning.reduce.groups_per_unit;
    if (sort.registers == 0) {
      sort.registers = std::min<std::uint64_t>(with_values ? 80 : 64, registers_per_unit / sort.group);
    }
  }
  return sort;
}

}  // namespace cltally::detail
