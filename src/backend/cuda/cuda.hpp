// The CUDA backend, and the ways between its objects and CUDA's own.
#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace cltally::detail::cuda {

/// Whether there is a driver that starts.
bool is_available();

/// The context that CUDA's runtime uses for the device with that number, and so do PyTorch and CuPy.
CUctx_st* primary_context(unsigned ordinal);
/// A default stream is that of the thread's current context, or else of device 0.
CUctx_st* context_of(CUstream_st* stream);

std::unique_ptr<Backend> backend_of(CUctx_st* context);
/// The stream stays the caller's.
std::unique_ptr<Stream> stream_of(CUctx_st* context, CUstream_st* stream);
/// Device memory at the address that `memory` holds.
Allocation allocation_of(CUctx_st* context, std::shared_ptr<void> memory, std::uint64_t bytes);
/// Whether the context's kernels can use that address.
bool can_reach(CUctx_st* context, const void* address);

/// These are empty for another backend's.
CUctx_st* native(const Backend& backend) noexcept;
std::optional<unsigned> ordinal_of(const Backend& backend) noexcept;
std::optional<CUstream_st*> native(const Stream& stream) noexcept;

// The parts of the backend.

std::unique_ptr<Stream> open_stream(CUctx_st* context);

/// Throws BuildFailure if the source is at fault.
std::string compile_to_ptx(unsigned compute_capability, const std::string& source,
                           const std::string& options);
std::shared_ptr<Module> load(CUctx_st* context, const std::string& ptx, const std::string& options);

class CudaKernel final : public Kernel {
 public:
  CudaKernel(CUctx_st* context, std::shared_ptr<CUmod_st> module, const char* name);

  [[nodiscard]] CUfunc_st* handle() const noexcept { return handle_; }
  [[nodiscard]] const std::shared_ptr<CUmod_st>& module() const noexcept { return module_; }
  [[nodiscard]] std::uint64_t max_group() const override;
  [[nodiscard]] std::uint64_t local_bytes() const;

 private:
  [[nodiscard]] std::uint64_t attribute(int number) const;

  CUctx_st* context_;
  std::shared_ptr<CUmod_st> module_;
  CUfunc_st* handle_ = nullptr;
};

/// Owns what `release` frees. A driver that fails then has been shut down, or shows it at its next use.
template <class T>
std::shared_ptr<T> owned(CUctx_st* context, T* object, const Function<Status(T*)>& release) {
  return {object, [context, release](T* ended) {
            ignoring_failure([&] {
              const BesideCapture beside(context);
              release(ended);
            });
          }};
}

}  // namespace cltally::detail::cuda
