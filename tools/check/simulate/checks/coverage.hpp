#pragma once

#include <vector>

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// Notes what a launch does with each buffer, and warns of an input that it mostly leaves unread.
class Coverage {
 public:
  explicit Coverage(Launch& launch) : launch_(launch), uses_(launch.variables.size()) {}

  void note(const Access& access);
  void finish();

 private:
  struct Usage {
    const Site* first_read = nullptr;
    const Site* first_write = nullptr;
    bool appended_to = false;
    bool scattered = false;
    bool only_by_group = true;
    bool only_by_local_id = true;
    bool read_by_later_groups = false;
    bool first_group_read_more = false;
    bool later_groups_read_more = false;
    Range indices;
    std::array<Spans, 3> touched;  ///< By Mode.
  };

  void give_role(Variable& variable, const Usage& use) const;
  void check_unread(Variable& variable, const Usage& use) const;

  Launch& launch_;
  std::vector<Usage> uses_;
};

}  // namespace cltally::check
