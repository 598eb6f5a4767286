#include "check/simulate/checks/launch.hpp"

#include <fmt/format.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

namespace cltally::check {
namespace {

std::size_t volume(const oclgrind::Size3& size) { return size.x * size.y * size.z; }

void point_at_buffer(Variable& variable, const Buffers& buffers, const oclgrind::Memory& global,
                     const View* argument) {
  const std::size_t number = global.extractBuffer(variable.address);
  if (number >= buffers.size() || !buffers[number]) return;  // A null argument has no bytes.
  const std::size_t offset = global.extractOffset(variable.address);
  const bool as_queued =
      argument != nullptr && argument->buffer == buffers[number] && argument->offset == offset;
  variable.view = as_queued ? *argument : View{buffers[number], offset, buffers[number]->size - offset};
  variable.size = variable.view.size;
}

void point_at_image(Variable& variable, const oclgrind::TypedValue& argument, const Buffers& buffers,
                    const oclgrind::Memory& global, const View* view) {
  const oclgrind::Image* image = *reinterpret_cast<const oclgrind::Image* const*>(argument.data);
  if (image == nullptr) return;
  variable.address = image->address;
  point_at_buffer(variable, buffers, global, view);
  variable.element_size = std::max<std::size_t>(variable.view.image.pixel_size, 1);
}

}  // namespace

std::int64_t Variable::index_at(std::int64_t offset) const {
  const auto step = static_cast<std::int64_t>(element_size);
  return offset >= 0 ? offset / step : -1 - (-1 - offset) / step;
}

Object Variable::object() const {
  const auto* argument = llvm::dyn_cast<llvm::Argument>(value);
  const bool is_pointer = argument != nullptr && !argument->hasByValAttr();
  return {.name = name(),
          .space = space,
          .size = size,
          .element_size = element_size,
          .row_lengths = row_lengths_of(*value),
          .is_scalar = !is_pointer && !value->getType()->getPointerElementType()->isArrayTy(),
          .is_argument = is_pointer,
          .is_sub_buffer = view.buffer && view.size < view.buffer->size,
          .is_null = space == Space::global && !view.buffer,
          .buffer = view.buffer ? view.buffer->serial : 0};
}

Launch::Launch(const oclgrind::KernelInvocation& running, std::shared_ptr<QueuedLaunch> from,
               const Buffers& buffers, const oclgrind::Memory& global)
    : queued(std::move(from)),
      invocation(running),
      function(*running.getKernel()->getFunction()),
      kernel(running.getKernel()->getName()),
      facts(facts_about(function)),
      group_size(volume(running.getLocalSize())),
      group_count(volume(running.getNumGroups())),
      items(group_size + 1) {
  const oclgrind::Kernel& simulated = *running.getKernel();
  // Oclgrind keeps them by address; arguments go in order here so that reports repeat.
  std::vector<std::pair<const llvm::Value*, oclgrind::TypedValue>> values(simulated.values_begin(),
                                                                          simulated.values_end());
  std::sort(values.begin(), values.end(),
            [](auto& a, auto& b) { return a.first->getName() < b.first->getName(); });

  for (const auto& [value, content] : values) {
    if (!value->getType()->isPointerTy() || value->getType()->getPointerAddressSpace() == 0) continue;
    const auto* argument = llvm::dyn_cast<llvm::Argument>(value);
    const llvm::StringRef type =
        argument == nullptr ? "" : simulated.getArgumentTypeName(argument->getArgNo());
    if (type == "sampler_t") continue;
    const View* view = argument == nullptr ? nullptr : &queued->arguments.at(argument->getArgNo()).view;

    Variable& variable = variables.emplace_back();
    by_value_[value] = &variable;
    variable.value = value;
    variable.number = variables.size() - 1;
    variable.element_size = element_size_of(*value);
    variable.space = Space::global;
    if (value->getType()->getPointerAddressSpace() == oclgrind::AddrSpaceLocal) {
      variable.space = Space::local;
      variable.size = content.size;
    } else if (type.startswith("image") && type.endswith("_t")) {
      point_at_image(variable, content, buffers, global, view);
    } else {
      variable.address = content.getPointer();
      point_at_buffer(variable, buffers, global, view);
    }
  }
}

void Launch::begin_group(const oclgrind::WorkGroup& simulated) {
  group = groups_begun_++;
  current_ = nullptr;
  for (std::uint32_t i = 0; i <= group_size; ++i) {
    items[i].simulated = nullptr;
    items[i].serial = group * (group_size + 1) + i;
  }
  for (Variable& variable : variables) {
    if (variable.space != Space::local) continue;
    variable.address = simulated.getLocalMemoryAddress(variable.value);
    variable.own_shadow.reset(variable.size, unwritten);
  }
}

void Launch::begin_item(const oclgrind::WorkItem& simulated) {
  Item& item = item_of(&simulated);
  item.calls.clear();
  item.taints.clear();
  const oclgrind::Kernel& running = *invocation.getKernel();
  for (auto entry = running.values_begin(); entry != running.values_end(); ++entry) {
    const llvm::Value& value = *entry->first;
    if (value.getType()->isPointerTy() && value.getType()->getPointerAddressSpace() == 0) {
      add_private(item, value, simulated.getOperand(&value).getPointer(), defined);
    }
  }
}

Item& Launch::item_of(const oclgrind::WorkItem* simulated) {
  if (simulated == nullptr) return items.back();
  if (current_ == nullptr || current_->simulated != simulated) {
    const oclgrind::Size3 id = simulated->getLocalID();
    const oclgrind::Size3 size = invocation.getLocalSize();
    current_ = &items[id.x + (id.y + id.z * size.y) * size.x];
    current_->simulated = simulated;
  }
  return *current_;
}

Variable& Launch::add_private(Item& item, const llvm::Value& value, std::size_t address, Mark mark) const {
  const oclgrind::Memory& memory = *item.simulated->getPrivateMemory();
  const std::size_t number = memory.extractBuffer(address);
  if (number >= item.privates.size()) item.privates.resize(number + 1);
  Variable& variable = item.privates[number];
  variable.value = &value;
  variable.address = address;
  variable.size = memory.getBuffer(address)->size;
  variable.element_size = element_size_of(value);
  variable.own_shadow.reset(variable.size, mark);
  return variable;
}

const llvm::Value* Launch::root_in_kernel(const llvm::Value* root, const Item& item) {
  for (auto call = item.calls.rbegin(); call != item.calls.rend(); ++call) {
    const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(root);
    if (parameter == nullptr || parameter->hasByValAttr()) break;
    const llvm::Value* passed = (*call)->getArgOperand(parameter->getArgNo());
    const auto [entry, is_new] = argument_roots_.try_emplace(passed);
    if (is_new) entry->second = root_of(passed);
    root = entry->second;
  }
  return root;
}

Variable* Launch::variable_for(const Site& site, bool writing, Item& item, const oclgrind::Memory& memory,
                               std::size_t address) {
  const llvm::Value* root = root_in_kernel(site.root[writing ? 1 : 0], item);
  if (root != nullptr && memory.getAddressSpace() == oclgrind::AddrSpacePrivate) {
    address = item.simulated->getOperand(root).getPointer();
  } else if (Variable* variable = by_value_.lookup(root)) {
    return variable;
  }
  return nearest_variable(item, memory, address);
}

Variable* Launch::nearest_variable(Item& item, const oclgrind::Memory& memory, std::size_t address) {
  // A negative index borrows from the buffer number in the high bits, so round to the nearest.
  const std::size_t half_range = memory.extractOffset(~std::size_t{0}) / 2;
  const std::size_t number = memory.extractBuffer(address + half_range);
  if (memory.getAddressSpace() == oclgrind::AddrSpacePrivate) {
    const bool known = number < item.privates.size() && item.privates[number].value != nullptr;
    return known ? &item.privates[number] : nullptr;
  }
  const Space space = memory.getAddressSpace() == oclgrind::AddrSpaceLocal ? Space::local : Space::global;
  Variable* nearest = nullptr;
  for (Variable& variable : variables) {
    if (variable.space != space || memory.extractBuffer(variable.address) != number) continue;
    if (address - variable.address < variable.size) return &variable;
    if (nearest == nullptr || address - variable.address < address - nearest->address) nearest = &variable;
  }
  return nearest;
}

std::vector<std::int64_t> Launch::global_id(std::uint32_t serial) const {
  const oclgrind::Size3 size = invocation.getLocalSize();
  const oclgrind::Size3 group_id(group_of(serial), invocation.getNumGroups());
  const oclgrind::Size3 local_id(serial % (group_size + 1) % group_size, size);
  std::vector<std::int64_t> id(invocation.getWorkDim());
  for (unsigned axis = 0; axis < id.size(); ++axis) {
    id[axis] = static_cast<std::int64_t>(invocation.getGlobalOffset()[axis] + group_id[axis] * size[axis] +
                                         local_id[axis]);
  }
  return id;
}

std::string Launch::who(std::uint32_t serial) const {
  if (serial % (group_size + 1) == group_size) return fmt::format("work-group {}'s copy", group_of(serial));
  return work_item(global_id(serial));
}

Deed Launch::deed(const Item& item, const llvm::Instruction& instruction, Mode mode) const {
  Deed deed{who(item.serial), mode, quote(instruction, ""), inlined_calls(instruction)};
  for (const llvm::CallInst* call : llvm::reverse(item.calls)) deed.calls.push_back(quote(*call, ""));
  return deed;
}

std::string Launch::key_for(const std::string& variable, const std::string& detail) const {
  return fmt::format("{} {} {}", kernel, variable, detail);
}

}  // namespace cltally::check
