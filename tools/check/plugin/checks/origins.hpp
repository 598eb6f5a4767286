#pragma once

#include <deque>
#include <map>
#include <string>

#include "check/plugin/checks/launch.hpp"

namespace cltally::check {

/// Reads of uninitialised memory. Such a read is harmless until its garbage is used, so each is noted
/// here, with its latest instance, and becomes a finding only then.
class Origins {
 public:
  Mark note_read(const Launch& launch, const Access& access, std::int64_t offset);
  Mark note_unset_variable(const Launch& launch, const llvm::Instruction& unset, const Item& item);
  void begin_launch() { marks_of_launch_.clear(); }

  /// The garbage affected the program. `use` is null if the host read it.
  void report(Mark origin, const llvm::Instruction* use, const char* how);
  /// The garbage was only copied to `buffer`. That stands unless the buffer is read without using it.
  void report_copy(Mark origin, const llvm::Instruction& use, Buffer& buffer);
  void buffer_is_read(Buffer& buffer);
  /// The read came too early because of a race, which is the finding to act on.
  void blame_race(Mark origin);

 private:
  struct Origin {
    std::string key;
    Finding draft;           ///< All but the latest instance.
    std::size_t length = 0;  ///< Zero for a scalar.
    std::vector<std::int64_t> row_lengths;
    std::int64_t index = 0;
    std::vector<std::int64_t> work_item;
    bool used = false;
    bool caused_by_race = false;
  };

  template <typename Describe>
  Mark intern(const Launch& launch, const llvm::Instruction& read, const llvm::Value& variable,
              Describe describe);
  void record(Origin& origin, const llvm::Instruction* use, const char* how);

  std::deque<Origin> origins_;
  std::map<std::string, Mark> marks_;
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::Value*>, Mark> marks_of_launch_;
};

Origins& origins();

}  // namespace cltally::check
