#pragma once

#include <deque>
#include <map>
#include <string>
#include <variant>

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// Where garbage comes from: reads of uninitialised memory, and undefined arithmetic. Either is harmless
/// until its value is used, so each is noted here, with its latest instance, and becomes a finding only then.
class Origins {
 public:
  Mark note_read(const Launch& launch, const Access& access, std::int64_t offset);
  Mark note_unset_variable(const Launch& launch, const llvm::Instruction& unset, const Item& item);
  Mark note_arithmetic(const Launch& launch, const llvm::Instruction& instruction, const Item& item,
                       UndefinedArithmetic fault);
  void begin_launch() { marks_of_launch_.clear(); }

  /// The garbage affected the program. `use` is null if the host read it.
  void report(Mark origin, const llvm::Instruction* use, const char* how);
  /// The garbage was only stored in `buffer`. That stands unless the buffer is read without using it.
  void report_store(Mark origin, const llvm::Instruction& use, Buffer& buffer, bool is_computed);
  void buffer_is_read(Buffer& buffer);
  /// The read came too early because of a race, which is the finding to act on.
  void blame_race(Mark origin);

 private:
  struct Origin {
    std::string key;
    std::string kernel;
    std::string replacement;
    LaunchShape launch;
    std::variant<UnwrittenRead, UndefinedArithmetic> fault;
    std::vector<std::int64_t> work_item;
    bool is_tail = false;  ///< The rest of that memory was written, as in scratch space with room to spare.
    bool used = false;
    bool caused_by_race = false;
  };

  /// Null if there are too many. `is_new` if this launch has not seen the origin yet.
  Origin* intern(const Launch& launch, const llvm::Instruction& at, const llvm::Value* variable,
                 const Item& item, Mark& mark, bool& is_new);
  static Finding& record(Origin& origin, const llvm::Instruction* use, const char* how);

  std::deque<Origin> origins_;
  std::map<std::string, Mark> marks_;
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::Value*>, Mark> marks_of_launch_;
};

Origins& origins();

}  // namespace cltally::check
