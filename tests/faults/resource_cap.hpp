#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <stdexcept>

namespace cltally::test {

/// Lowers one of the process's limits for a while. They bind root too.
class ResourceCap {
 public:
  ResourceCap(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit lowered{std::min(most, before_.rlim_cur), before_.rlim_max};
    if (setrlimit(resource_, &lowered) != 0) throw std::runtime_error("cannot lower a limit");
  }
  ResourceCap(const ResourceCap&) = delete;
  ResourceCap& operator=(const ResourceCap&) = delete;
  ~ResourceCap() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

}  // namespace cltally::test
