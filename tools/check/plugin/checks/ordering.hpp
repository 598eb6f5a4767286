#pragma once

#include <llvm/ADT/DenseMap.h>

#include "check/plugin/checks/launch.hpp"

namespace cltally::check {

/// An access as the race check remembers it.
struct Stamp {
  std::uint32_t site = 0;  ///< Zero for none.
  std::uint32_t item = 0;
  std::uint32_t time = 0;
};

/// Decides whether an earlier access is certain to come before the current one on every device.
/// That takes a barrier, or a hand-over: the earlier work-item then made an atomic on some variable,
/// and the current one has since waited or decided on that variable.
class Ordering {
 public:
  explicit Ordering(const Launch& launch) : launch_(launch), acquired_(launch.group_size + 1) {}

  void begin_group() {
    for (Times& times : acquired_) times.clear();
    group_acquired_.clear();
    barrier(true, true);
  }

  void barrier(bool fences_local, bool fences_global) {
    last_barrier_ = ++now_;
    if (fences_local) last_local_fence_ = now_;
    if (fences_global) last_global_fence_ = now_;
    if (!launch_.facts.synchronizes) return;
    for (Times& times : acquired_) {
      for (const auto& [variable, time] : times)
        group_acquired_[variable] = std::max(group_acquired_[variable], time);
      times.clear();
    }
  }

  /// Call after the access has been checked and stamped.
  void synchronize(const Access& access) {
    if (!launch_.facts.synchronizes) return;
    const std::uint32_t variable = access.variable.number;
    if (access.mode == Mode::atomic) {
      released_[{access.item.serial, variable}] = ++now_;
      group_released_[{launch_.group, variable}] = last_barrier_;
    }
    if (access.site.acquires) acquired_[local_index(access.item.serial)][variable] = ++now_;
  }

  Stamp stamp(const Access& access) const { return {access.site.number, access.item.serial, now_}; }

  bool precedes(const Stamp& earlier, const Access& access) const {
    if (earlier.site == 0 || earlier.item == access.item.serial) return true;
    const bool is_local = access.variable.space == Space::local;
    if (launch_.group_of(earlier.item) != launch_.group) {
      if (is_local) return true;  // That was another work-group's array.
    } else if (earlier.time < (is_local ? last_local_fence_ : last_global_fence_)) {
      return true;
    }
    return launch_.facts.synchronizes && (handed_over(earlier, acquired_[local_index(access.item.serial)]) ||
                                          handed_over(earlier, group_acquired_));
  }

  bool barrier_since(const Stamp& earlier) const { return earlier.time < last_barrier_; }

 private:
  using Times = llvm::SmallDenseMap<std::uint32_t, std::uint32_t, 2>;  ///< By variable.
  using Releases = llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

  std::uint32_t local_index(std::uint32_t serial) const { return serial % (launch_.group_size + 1); }

  bool handed_over(const Stamp& earlier, const Times& acquired) const {
    return llvm::any_of(acquired, [&](const auto& entry) {
      const auto& [variable, time] = entry;
      const std::uint32_t group = launch_.group_of(earlier.item);
      if (launch_.variables[variable].space == Space::local && group != launch_.group) return false;
      return earlier.time < time && (earlier.time < released_.lookup({earlier.item, variable}) ||
                                     earlier.time < group_released_.lookup({group, variable}));
    });
  }

  const Launch& launch_;
  std::uint32_t now_ = 0;
  std::uint32_t last_barrier_ = 0;
  std::uint32_t last_local_fence_ = 0;
  std::uint32_t last_global_fence_ = 0;
  std::vector<Times> acquired_;
  Times group_acquired_;
  Releases released_;
  Releases group_released_;
};

}  // namespace cltally::check
