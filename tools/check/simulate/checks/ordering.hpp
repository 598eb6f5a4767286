#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// An access as the race check remembers it.
struct Stamp {
  std::uint32_t site : 31 = 0;  ///< Zero for none.
  std::uint32_t follows_own_write : 1 = 0;
  std::uint32_t item = 0;
  std::uint32_t time = 0;
};

/// Decides whether an earlier access is certain to come before the current one on every device.
/// That takes a barrier, or a hand-over: the earlier work-item then made an atomic on some variable,
/// and the current one has since waited or decided on that variable.
class Ordering {
 public:
  explicit Ordering(const Launch& launch)
      : launch_(launch), acquired_(launch.group_size + 1), fenced_(launch.group_size + 1) {}

  void begin_group() {
    for (Times& times : acquired_) times.clear();
    group_acquired_.clear();
    barrier(true, true);
  }

  void barrier(bool fences_local, bool fences_global) {
    last_barrier_ = ++now_;
    if (fences_local) last_local_fence_ = now_;
    if (fences_global) last_global_fence_ = now_;
    if (fences_global || std::exchange(some_item_fenced_, false)) group_fenced_ = now_;
    if (!launch_.facts.synchronizes) return;
    for (Times& times : acquired_) {
      for (const auto& [variable, time] : times)
        group_acquired_[variable] = std::max(group_acquired_[variable], time);
      times.clear();
    }
  }

  void fence(const Item& item) {
    fenced_[local_index(item.serial)] = ++now_;
    some_item_fenced_ = true;
  }

  /// Call after the access has been checked and stamped.
  void synchronize(const Access& access) {
    if (!launch_.facts.synchronizes) return;
    const std::uint32_t variable = access.variable.number;
    if (access.mode == Mode::atomic) {
      const std::uint32_t fenced = std::max(fenced_[local_index(access.item.serial)], group_fenced_);
      released_[{access.item.serial, variable}] = {++now_, fenced};
      group_released_[{launch_.group, variable}] = {last_barrier_, fenced};
    }
    if (access.site.acquires) acquired_[local_index(access.item.serial)][variable] = ++now_;
  }

  Stamp stamp(const Access& access) const { return {access.site.number, 0, access.item.serial, now_}; }

  /// How bad it is that the two accesses touch one byte; nothing if they are in order.
  std::optional<Race::Grade> grade(const Stamp& earlier, Mode mode, const Access& access) const {
    if (earlier.site == 0 || earlier.item == access.item.serial) return std::nullopt;
    const bool is_local = access.variable.space == Space::local;
    const bool same_group = launch_.group_of(earlier.item) == launch_.group;
    if (is_local && !same_group) return std::nullopt;  // That was another work-group's array.
    if (same_group && earlier.time < (is_local ? last_local_fence_ : last_global_fence_)) return std::nullopt;
    if (launch_.facts.synchronizes) {
      const auto handed_over = [&](std::uint32_t Release::*moment) {
        return was_released(earlier, acquired_[local_index(access.item.serial)], moment) ||
               was_released(earlier, group_acquired_, moment);
      };
      if (handed_over(&Release::time)) {
        if (mode != Mode::write || handed_over(&Release::fenced)) return std::nullopt;
        return same_group && barrier_since(earlier) && !is_local ? Race::Grade::local_fence_only
                                                                 : Race::Grade::missing_fence;
      }
    }
    return same_group && barrier_since(earlier) && !is_local ? Race::Grade::local_fence_only
                                                             : Race::Grade::harmful;
  }

  /// True also where only a fence is missing, which is reported on its own.
  bool precedes(const Stamp& earlier, const Access& access) const {
    return grade(earlier, Mode::read, access) != Race::Grade::harmful;
  }

  bool barrier_since(const Stamp& earlier) const { return earlier.time < last_barrier_; }

 private:
  using Times = llvm::SmallDenseMap<std::uint32_t, std::uint32_t, 2>;  ///< By variable.
  struct Release {
    std::uint32_t time = 0;
    std::uint32_t fenced = 0;  ///< What came before this time was fenced.
  };
  using Releases = llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, Release>;

  std::uint32_t local_index(std::uint32_t serial) const { return serial % (launch_.group_size + 1); }

  bool was_released(const Stamp& earlier, const Times& acquired, std::uint32_t Release::*moment) const {
    return llvm::any_of(acquired, [&](const auto& entry) {
      const auto& [variable, time] = entry;
      const std::uint32_t group = launch_.group_of(earlier.item);
      if (launch_.variables[variable].space == Space::local && group != launch_.group) return false;
      return earlier.time < time && (earlier.time < released_.lookup({earlier.item, variable}).*moment ||
                                     earlier.time < group_released_.lookup({group, variable}).*moment);
    });
  }

  const Launch& launch_;
  std::uint32_t now_ = 0;
  std::uint32_t last_barrier_ = 0;
  std::uint32_t last_local_fence_ = 0;
  std::uint32_t last_global_fence_ = 0;
  std::vector<Times> acquired_;
  std::vector<std::uint32_t> fenced_;  ///< When each work-item last ran a fence.
  std::uint32_t group_fenced_ = 0;
  bool some_item_fenced_ = false;
  Times group_acquired_;
  Releases released_;
  Releases group_released_;
};

}  // namespace cltally::check
