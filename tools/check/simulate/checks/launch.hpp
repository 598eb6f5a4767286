#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <string>
#include <vector>

#include "check/intercept/host_state.hpp"
#include "check/intercept/journal.hpp"
#include "check/simulate/checks/simulated_buffer.hpp"
#include "check/simulate/checks/taint.hpp"
#include "check/simulate/code/element.hpp"
#include "check/simulate/code/kernel_facts.hpp"
#include "check/simulate/code/source.hpp"

namespace oclgrind {
class KernelInvocation;
class Memory;
class WorkGroup;
class WorkItem;
}  // namespace oclgrind

namespace cltally::check {

/// Memory as the kernel names it: a pointer argument, or a variable in any address space.
struct Variable {
  const llvm::Value* value = nullptr;
  Space space = Space::private_;
  std::size_t address = 0;
  std::size_t size = 0;
  std::size_t element_size = 1;
  std::uint32_t number = 0;  ///< Its place in Launch::variables, unless private.
  View view;                 ///< In global memory.
  Shadow own_shadow;         ///< In local and private memory.

  Shadow& shadow() { return view.buffer ? view.buffer->shadow : own_shadow; }
  std::string name() const { return source_name(*value); }
  std::int64_t index_at(std::int64_t offset) const;
  std::size_t length() const { return size / element_size; }
  Object object() const;
};

struct Item {
  const oclgrind::WorkItem* simulated =
      nullptr;               ///< Null for the work-group acting as one, in an async copy.
  std::uint32_t serial = 0;  ///< Unique in the launch.
  std::uint32_t instructions = 0;
  std::vector<const llvm::CallInst*> calls;
  std::vector<Variable> privates;  ///< By the buffer number in the address.
  Taints taints;
};

struct Access {
  const Site& site;
  Item& item;
  Variable& variable;
  Mode mode;
  std::int64_t offset;  ///< From the variable's start.
  std::size_t size;

  /// From the start of the allocation, which differs for a sub-buffer.
  std::size_t position() const { return variable.view.offset + offset; }
};

/// A running kernel: its variables and the work-items of its current work-group.
class Launch {
 public:
  Launch(const oclgrind::KernelInvocation& invocation, std::shared_ptr<QueuedLaunch> from,
         const Buffers& buffers, const oclgrind::Memory& global);

  void begin_group(const oclgrind::WorkGroup& group);
  void begin_item(const oclgrind::WorkItem& simulated);
  Item& item_of(const oclgrind::WorkItem* simulated);
  Variable& add_private(Item& item, const llvm::Value& value, std::size_t address, Mark mark) const;

  /// The variable that the access was meant for, even if the address lies in another; null if unknown.
  Variable* variable_for(const Site& site, bool writing, Item& item, const oclgrind::Memory& memory,
                         std::size_t address);

  /// The kernel's own variable behind the root of a pointer, which may be a helper's parameter; else null.
  Variable* argument_for(const llvm::Value* root, const Item& item) {
    return by_value_.lookup(root_in_kernel(root, item));
  }

  std::uint32_t group_of(std::uint32_t serial) const { return serial / (group_size + 1); }
  std::vector<std::int64_t> global_id(std::uint32_t serial) const;
  /// "work-item 7" or "work-item (3, 4)".
  std::string who(std::uint32_t serial) const;

  Deed deed(const Item& item, const llvm::Instruction& instruction, Mode mode) const;
  Deed deed(const Access& access) const { return deed(access.item, *access.site.instruction, access.mode); }

  /// Counts an occurrence of a finding about `variable` in work-item `serial`.
  template <typename Make>
  Finding& report(const std::string& detail, const Variable* variable, std::uint32_t serial,
                  Make&& make) const {
    Finding& finding = journal().record(key_for(variable == nullptr ? "" : variable->name(), detail), [&] {
      Finding fresh = make();
      fresh.kernel = kernel;
      if (!fresh.is_warning && fresh.kind != Kind::undefined_arithmetic)
        fresh.replacement = facts.replacement;
      return fresh;
    });
    include_work_item(finding, global_id(serial));
    return finding;
  }
  std::string key_for(const std::string& variable, const std::string& detail) const;

  const std::shared_ptr<QueuedLaunch> queued;
  const oclgrind::KernelInvocation& invocation;
  const llvm::Function& function;
  const std::string kernel;
  const KernelFacts& facts;
  const std::uint32_t group_size;
  const std::uint64_t group_count;
  std::uint32_t group = 0;  ///< Work-groups run one at a time, in order.
  std::deque<Variable> variables;
  std::vector<Item> items;  ///< By local index; the last is the work-group itself.

 private:
  const llvm::Value* root_in_kernel(const llvm::Value* root, const Item& item);
  Variable* nearest_variable(Item& item, const oclgrind::Memory& memory, std::size_t address);

  llvm::DenseMap<const llvm::Value*, Variable*> by_value_;
  llvm::DenseMap<const llvm::Value*, const llvm::Value*> argument_roots_;
  Item* current_ = nullptr;
  std::uint32_t groups_begun_ = 0;
};

}  // namespace cltally::check
