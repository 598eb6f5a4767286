// The entry point through which Clang, inside Oclgrind, runs `prepare` on every program it builds.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include "check/simulate/code/prepare.hpp"

namespace {

struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    cltally::check::prepare(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "cltally-check", CLTALLY_VERSION_TEXT, [](llvm::PassBuilder& builder) {
        builder.registerOptimizerLastEPCallback(
            [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) { passes.addPass(PreparePass()); });
      }};
}
