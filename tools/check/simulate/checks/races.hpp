#pragma once

#include <map>
#include <vector>

#include "check/simulate/checks/ordering.hpp"

namespace cltally::check {

/// Finds accesses to one byte by two work-items, one of them writing, that nothing puts in order.
class Races {
 public:
  explicit Races(Launch& launch);

  /// Returns whether the access races harmfully. `keeps_value` if it writes what is there already.
  bool check(const Access& access, bool keeps_value);

  Ordering ordering;

 private:
  struct Cell {
    Stamp write;
    Stamp echo;  ///< The latest write of the same value that nothing ordered after `write`.
    Stamp atomic;
    std::array<Stamp, 2> reads;  ///< Two, so that one is never by the work-item that goes on to write.
  };
  /// A cell covers four bytes until something narrower touches its page.
  using Page = std::vector<Cell>;
  using History = std::vector<Page>;
  static constexpr std::size_t page_bytes = 256;

  struct Conflict {
    Stamp earlier;
    Mode mode = Mode::read;
    std::size_t position = 0;
    Race::Grade grade = Race::Grade::harmful;
  };

  void visit(Cell& cell, const Access& access, bool keeps_value, std::size_t position,
             Conflict& conflict) const;
  void report(const Access& access, const Conflict& conflict) const;

  const Launch& launch_;
  std::map<const Shadow*, History> histories_;  ///< By allocation, since arguments may alias.
  std::vector<History*> history_by_variable_;
};

}  // namespace cltally::check
