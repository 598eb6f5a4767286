#pragma once

#include "check/plugin/checks/launch.hpp"

namespace cltally::check {

struct Race {
  const Access& access;
  const Site& earlier_site;
  std::uint32_t earlier_item;
  Mode earlier_mode;
  std::int64_t offset;
  bool barrier_between;
  bool same_value;
};

void report_race(const Launch& launch, const Race& race);

}  // namespace cltally::check
