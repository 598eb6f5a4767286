// Modules and kernels. A binary is PTX, and the driver caches the machine code that it makes of that.
#include <algorithm>
#include <array>

#include "backend/cuda/cuda.hpp"

namespace cltally::detail::cuda {
namespace {

class CudaModule final : public Module {
 public:
  CudaModule(CUctx_st* context, std::shared_ptr<CUmod_st> handle, std::string ptx)
      : context_(context), handle_(std::move(handle)), ptx_(std::move(ptx)) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const char* name) const override {
    return std::make_unique<CudaKernel>(context_, handle_, name);
  }

  [[nodiscard]] std::uint64_t local_bytes() const override {
    constexpr std::string_view entry = ".entry ";
    std::uint64_t most = 0;
    for (std::size_t at = ptx_.find(entry); at != std::string::npos; at = ptx_.find(entry, at)) {
      at += entry.size();
      const std::string name = ptx_.substr(at, ptx_.find('(', at) - at);
      most = std::max(most, CudaKernel(context_, handle_, name.c_str()).local_bytes());
    }
    return most;
  }

  [[nodiscard]] std::string binary() const override { return ptx_; }

 private:
  CUctx_st* context_;
  std::shared_ptr<CUmod_st> handle_;
  std::string ptx_;
};

/// The driver takes a number in the place of a pointer.
void* as_option(std::uintptr_t number) {
  return reinterpret_cast<void*>(number);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

CudaKernel::CudaKernel(CUctx_st* context, std::shared_ptr<CUmod_st> module, const char* name)
    : context_(context), module_(std::move(module)) {
  const BesideCapture beside(context_);
  driver().cuModuleGetFunction(&handle_, module_.get(), name);
}

std::uint64_t CudaKernel::max_group() const { return attribute(0); }
std::uint64_t CudaKernel::local_bytes() const { return attribute(1); }

std::uint64_t CudaKernel::attribute(int number) const {
  const InContext in_context(context_);
  int value = 0;
  driver().cuFuncGetAttribute(&value, number, handle_);
  return static_cast<std::uint64_t>(value);
}

std::shared_ptr<Module> load(CUctx_st* context, const std::string& ptx, const std::string& options) {
  constexpr int max_registers = 0;
  constexpr int error_log = 5;
  constexpr int error_log_bytes = 6;
  std::array<char, 4096> log{};
  std::vector<int> names = {error_log, error_log_bytes};
  std::vector<void*> values = {log.data(), as_option(log.size() - 1)};
  // PTX does not hold this option.
  constexpr std::string_view cap = "-cl-nv-maxrregcount=";
  if (const std::size_t at = options.find(cap); at != std::string::npos) {
    names.push_back(max_registers);
    values.push_back(as_option(std::stoul(options.substr(at + cap.size()))));
  }

  const BesideCapture beside(context);
  CUmod_st* module = nullptr;
  try {
    driver().cuModuleLoadDataEx(&module, ptx.c_str(), static_cast<unsigned>(names.size()), names.data(),
                                values.data());
  } catch (const DeviceError& error) {
    if (log.front() == '\0') throw;
    throw DeviceError(std::string(error.what()) + ":\n" + log.data());
  }
  return std::make_shared<CudaModule>(context, owned(context, module, driver().cuModuleUnload), ptx);
}

}  // namespace cltally::detail::cuda
