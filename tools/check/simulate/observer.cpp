// The Oclgrind plug-in: one Observer for each OpenCL context.
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkItem.h>

#include <map>
#include <memory>

#include "check/simulate/api/hooks.hpp"
#include "check/simulate/builtins.hpp"
#include "check/simulate/checks/arithmetic.hpp"
#include "check/simulate/checks/kernel_check.hpp"
#include "check/simulate/oclgrind_internals.hpp"

namespace cltally::check {
namespace {
using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

KernelCheck* running_check = nullptr;

/// Oclgrind gives up on a kernel that reads an image as the wrong type, so such a call must not reach it.
void guard_image_functions() {
  const auto guarded = [](WorkItem* item, const llvm::CallInst* call, const std::string& name,
                          const std::string& overload, oclgrind::TypedValue& result, void* data) {
    const auto& original = *static_cast<oclgrind::BuiltinFunction*>(data);
    if (running_check == nullptr || running_check->admits_image_call(*item, result.size * result.num))
      original.func(item, call, name, overload, result, original.op);
  };
  for (auto& [name, function] : oclgrind::workItemBuiltins) {
    if (name.starts_with("read_image") || name.starts_with("write_image"))
      function = {guarded, new oclgrind::BuiltinFunction(function)};
  }
}

class Observer final : public oclgrind::Plugin {
 public:
  using Plugin::Plugin;

  /// One work-group at a time, so that the report is the same in every run.
  bool isThreadSafe() const override { return false; }

  void memoryAllocated(const Memory* memory, size_t address, size_t size, cl_mem_flags /*flags*/,
                       const uint8_t* /*initial_data*/) override {
    if (memory->getAddressSpace() != oclgrind::AddrSpaceGlobal) return;
    const std::size_t number = memory->extractBuffer(address);
    if (number >= buffers_.size()) buffers_.resize(number + 1);
    const auto buffer = host_state().newest_buffer = buffers_[number] = std::make_shared<Buffer>();
    buffer->extension = std::make_unique<SimulatedBuffer>();
    simulated_part(*buffer).data = memory->getBuffer(address)->data;
    buffer->size = size;
    buffer->shadow.reset(size, defined);  // A program's constants stay so. The layer resets a cl_mem.
  }

  void memoryDeallocated(const Memory* memory, size_t address) override {
    if (memory->getAddressSpace() != oclgrind::AddrSpaceGlobal) return;
    buffers_[memory->extractBuffer(address)].reset();
  }

  void kernelBegin(const oclgrind::KernelInvocation* invocation) override {
    const std::string& name = invocation->getKernel()->getName();
    const auto next =
        llvm::find_if(queued_launches(), [&](const auto& queued) { return queued->kernel == name; });
    std::shared_ptr<QueuedLaunch> queued = *next;
    queued_launches().erase(next);
    channel::Activity& activity = journal().activity();
    ++activity.launches_begun;
    activity.groups = volume(queued->shape.global) / volume(queued->shape.local);
    groups_begun_ = 0;
    journal().show_kernel(name);
    facts_ = &facts_about(*invocation->getKernel()->getFunction());
    if (!queued->is_chosen) return;
    ++activity.launches_checked;
    check_ = std::make_unique<KernelCheck>(*invocation, std::move(queued), buffers_,
                                           *m_context->getGlobalMemory());
    running_check = check_.get();
  }

  void kernelEnd(const oclgrind::KernelInvocation* /*invocation*/) override {
    if (check_) check_->finish();
    check_.reset();
    running_check = nullptr;
    journal().show_kernel("");
  }

  void workGroupBegin(const WorkGroup* group) override {
    journal().save_if_due();
    journal().activity().groups_done = groups_begun_++;
    if (check_) check_->begin_group(*group);
  }
  void workGroupBarrier(const WorkGroup* /*group*/, uint32_t fences) override {
    if (check_) check_->barrier(fences);
  }
  void workItemBegin(const WorkItem* item) override {
    if (check_) check_->begin_item(*item);
  }
  void instructionExecuted(const WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& result) override {
    const Operation* operation = facts_->operation_of(*instruction);
    if (operation != nullptr) correct_rounding(*operation, *item, *instruction, result);
    if (check_) check_->executed(*item, *instruction, operation, result);
  }

  void memoryLoad(const Memory* memory, const WorkItem* item, size_t address, size_t size) override {
    if (check_) check_->access(*memory, item, Mode::read, address, size);
  }
  void memoryLoad(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t size) override {
    if (check_) check_->access(*memory, nullptr, Mode::read, address, size);
  }
  void memoryStore(const Memory* memory, const WorkItem* item, size_t address, size_t size,
                   const uint8_t* data) override {
    if (check_) check_->access(*memory, item, Mode::write, address, size, data);
  }
  void memoryStore(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t size,
                   const uint8_t* data) override {
    if (check_) check_->access(*memory, nullptr, Mode::write, address, size, data);
  }
  /// Every atomic begins with this, also a compare-and-swap that fails.
  void memoryAtomicLoad(const Memory* memory, const WorkItem* item, oclgrind::AtomicOp /*operation*/,
                        size_t address, size_t size) override {
    if (check_) check_->access(*memory, item, Mode::atomic, address, size);
  }

  void log(oclgrind::MessageType /*type*/, const char* message) override {
    const auto [headline, rest] = llvm::StringRef(message).split('\n');
    if (headline.contains("FATAL ERROR")) {
      const std::string kernel = journal().activity().kernel.data();
      journal().add_obstacle("fatal " + kernel, "the simulator cannot run kernel " + kernel + ": " +
                                                    rest.split('\n').first.trim().str());
    } else if (check_) {
      check_->simulator_says(headline);
    }
  }

 private:
  Buffers buffers_;
  const KernelFacts* facts_ = nullptr;
  std::uint64_t groups_begun_ = 0;
  std::unique_ptr<KernelCheck> check_;  ///< Null for a launch that was not chosen.
};

std::map<const oclgrind::Context*, Observer>& observers() {
  static auto& all = *new std::map<const oclgrind::Context*, Observer>;
  return all;
}

}  // namespace
}  // namespace cltally::check

extern "C" [[gnu::visibility("default")]] void initializePlugins(oclgrind::Context* context) {
  [[maybe_unused]] static const bool once =
      (cltally::check::guard_image_functions(), cltally::check::correct_builtins(), true);
  cltally::check::remove_built_in_plugins(*context);
  context->registerPlugin(&cltally::check::observers().try_emplace(context, context).first->second);
}

extern "C" [[gnu::visibility("default")]] void releasePlugins(oclgrind::Context* context) {
  context->unregisterPlugin(&cltally::check::observers().at(context));
  cltally::check::observers().erase(context);
}
