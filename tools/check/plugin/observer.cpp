// The Oclgrind plug-in: one Observer for each OpenCL context.
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>

#include <map>
#include <memory>

#include "check/plugin/checks/kernel_check.hpp"
#include "check/plugin/checks/readback.hpp"
#include "check/plugin/host_state.hpp"
#include "check/plugin/oclgrind_internals.hpp"

namespace cltally::check {
namespace {
using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

class Observer final : public oclgrind::Plugin {
 public:
  using Plugin::Plugin;

  /// One work-group at a time, so that the report is the same in every run.
  bool isThreadSafe() const override { return false; }

  void memoryAllocated(const Memory* memory, size_t address, size_t size, cl_mem_flags /*flags*/,
                       const uint8_t* initial_data) override {
    if (memory->getAddressSpace() != oclgrind::AddrSpaceGlobal) return;
    const std::size_t number = memory->extractBuffer(address);
    if (number >= buffers_.size()) buffers_.resize(number + 1);
    const auto buffer = host_state().newest_buffer = buffers_[number] = std::make_shared<Buffer>();
    buffer->data = memory->getBuffer(address)->data;
    buffer->size = size;
    buffer->shadow.reset(size, initial_data == nullptr ? unwritten : defined);
  }

  void memoryDeallocated(const Memory* memory, size_t address) override {
    if (memory->getAddressSpace() != oclgrind::AddrSpaceGlobal) return;
    std::shared_ptr<Buffer>& buffer = buffers_[memory->extractBuffer(address)];
    buffer->data = nullptr;
    buffer.reset();
  }

  void hostMemoryLoad(const Memory* memory, size_t address, size_t size) override {
    host_state().settle();
    if (!memory->isAddressValid(address, size)) return;
    source_ = {buffers_[memory->extractBuffer(address)], memory->extractOffset(address), size};
    host_state().settle_host_read = [this] {
      if (source_.buffer->data != nullptr)
        check_readback(*source_.buffer, source_.offset, source_.size, buffers_);
      source_ = {};
    };
  }

  void hostMemoryStore(const Memory* memory, size_t address, size_t size, const uint8_t* data) override {
    const bool is_copy = source_.buffer && data == source_.buffer->data + source_.offset;
    if (is_copy) host_state().settle_host_read = nullptr;
    host_state().settle();
    const View source = std::exchange(source_, {});
    if (!memory->isAddressValid(address, size)) return;
    Buffer& buffer = *buffers_[memory->extractBuffer(address)];
    if (!is_copy) return buffer.shadow.fill(memory->extractOffset(address), size, defined);

    buffer.shadow.copy(memory->extractOffset(address), source.buffer->shadow, source.offset, size);
    if (buffer.last_writing_launch == 0) {  // A staging buffer goes by the name of what it stages.
      buffer.role = source.buffer->role;
      buffer.last_writing_launch = source.buffer->last_writing_launch;
      buffer.excused_by = source.buffer->excused_by;
    }
  }

  void memoryMap(const Memory* memory, size_t address, size_t offset, size_t size,
                 cl_map_flags flags) override {
    host_state().settle();
    if (!memory->isAddressValid(address + offset, size)) return;
    Buffer& buffer = *buffers_[memory->extractBuffer(address)];
    const std::size_t start = memory->extractOffset(address + offset);
    const bool writable = flags != CL_MAP_READ;
    // Mapping for both is how many programs fill a buffer, so it counts as a read only of a kernel's output.
    const bool holds_output = buffer.last_writing_launch != 0 && buffer.shadow.any_defined(start, size);
    if ((flags & CL_MAP_READ) != 0 && (!writable || holds_output))
      check_readback(buffer, start, size, buffers_);
    if (writable) buffer.shadow.fill(start, size, defined);
    buffer.mappings.push_back({start, size, writable});
  }

  void memoryUnmap(const Memory* memory, size_t address, const void* pointer) override {
    if (!memory->isAddressValid(address)) return;
    Buffer& buffer = *buffers_[memory->extractBuffer(address)];
    const auto mapping =
        llvm::find_if(buffer.mappings, [&](auto& m) { return buffer.data + m.offset == pointer; });
    if (mapping != buffer.mappings.end()) buffer.mappings.erase(mapping);
  }

  void kernelBegin(const oclgrind::KernelInvocation* invocation) override {
    host_state().settle();
    ++journal().activity().launches_begun;
    journal().show_kernel(invocation->getKernel()->getName());
    check_ = std::make_unique<KernelCheck>(*invocation, buffers_, *m_context->getGlobalMemory());
  }

  void kernelEnd(const oclgrind::KernelInvocation* /*invocation*/) override {
    check_->finish();
    check_.reset();
    journal().show_kernel("");
  }

  void workGroupBegin(const WorkGroup* group) override {
    journal().save_if_due();
    check_->begin_group(*group);
  }
  void workGroupBarrier(const WorkGroup* /*group*/, uint32_t fences) override { check_->barrier(fences); }
  void workItemBegin(const WorkItem* item) override { check_->begin_item(*item); }
  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& result) override {
    check_->executed(*item, *instruction, result);
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, size_t address, size_t size) override {
    check_->access(*memory, item, Mode::read, address, size);
  }
  void memoryLoad(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t size) override {
    check_->access(*memory, nullptr, Mode::read, address, size);
  }
  void memoryStore(const Memory* memory, const WorkItem* item, size_t address, size_t size,
                   const uint8_t* data) override {
    check_->access(*memory, item, Mode::write, address, size, data);
  }
  void memoryStore(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t size,
                   const uint8_t* data) override {
    check_->access(*memory, nullptr, Mode::write, address, size, data);
  }
  /// Every atomic begins with this, also a compare-and-swap that fails.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item, oclgrind::AtomicOp /*operation*/,
                        size_t address, size_t size) override {
    check_->access(*memory, item, Mode::atomic, address, size);
  }

  void log(oclgrind::MessageType /*type*/, const char* message) override {
    if (check_) check_->simulator_says(message);
  }

 private:
  Buffers buffers_;
  View source_;  ///< What the host has just loaded, for a read or for a copy.
  std::unique_ptr<KernelCheck> check_;
};

std::map<const oclgrind::Context*, Observer>& observers() {
  static auto& all = *new std::map<const oclgrind::Context*, Observer>;
  return all;
}

}  // namespace
}  // namespace cltally::check

extern "C" [[gnu::visibility("default")]] void initializePlugins(oclgrind::Context* context) {
  cltally::check::remove_built_in_plugins(*context);
  context->registerPlugin(&cltally::check::observers().try_emplace(context, context).first->second);
}

extern "C" [[gnu::visibility("default")]] void releasePlugins(oclgrind::Context* context) {
  context->unregisterPlugin(&cltally::check::observers().at(context));
  cltally::check::observers().erase(context);
}
