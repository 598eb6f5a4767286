#include "backend/mask.hpp"

#include "cltally/error.hpp"
#include "core/settings.hpp"

namespace cltally::detail {
namespace {

struct Switch {
  std::string_view name;
  bool DeviceFacts::*fact;
  bool masked;
};

constexpr Switch switches[] = {{"fp64", &DeviceFacts::fp64, false},
                               {"int64_atomics", &DeviceFacts::int64_atomics, false},
                               {"sub_groups", &DeviceFacts::sub_groups, false},
                               {"subnormals", &DeviceFacts::flushes_subnormals, true},
                               {"loop_probe", &DeviceFacts::trusted_loops, true}};

struct Limit {
  std::string_view name;
  std::uint64_t DeviceFacts::*fact;
  std::uint64_t least;
};

constexpr Limit limits[] = {{"group", &DeviceFacts::max_group, 32},
                            {"local_bytes", &DeviceFacts::local_bytes, 16U << 10U},
                            {"allocation", &DeviceFacts::max_allocation, 4U << 10U}};

bool apply(const Setting& setting, DeviceFacts& facts) {
  for (const Switch& known : switches) {
    if (setting.text != known.name) continue;
    facts.*known.fact = known.masked;
    return true;
  }
  for (const Limit& known : limits) {
    if (setting.name != known.name || !setting.number || *setting.number < known.least) continue;
    facts.*known.fact = std::min(facts.*known.fact, *setting.number);
    return true;
  }
  return false;
}

std::string choices() {
  std::string text;
  for (const Switch& known : switches) text.append(" ").append(known.name);
  for (const Limit& known : limits) {
    text.append(" ").append(known.name).append("=N (from ").append(std::to_string(known.least)).append(")");
  }
  return text;
}

}  // namespace

void apply_mask(const std::string& list, DeviceFacts& facts) {
  facts.mask = list;
  for (const Setting& setting : split_settings(list)) {
    if (!apply(setting, facts)) {
      throw UsageError("CLTALLY_MASK: \"" + std::string(setting.text) + "\" is not one of" + choices());
    }
  }
}

}  // namespace cltally::detail
