// NVIDIA's driver interface, as much of it as the backend uses. It is declared here and found at run time, so
// that neither building nor running on other hardware needs anything of CUDA.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): the driver's names
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUmod_st;
struct CUstream_st;
struct CUuserObject_st;
// NOLINTEND(readability-identifier-naming)

namespace cltally::detail::cuda {

using Status = int;
constexpr Status success = 0;
constexpr Status out_of_memory = 2;
constexpr Status not_ready = 600;

/// The name, the suffix of the exported version, and the parameters. A device address is a pointer here.
#define CLTALLY_CUDA_FUNCTIONS(DO)                                                                           \
  DO(cuGetErrorName, "", (Status, const char**))                                                             \
  DO(cuGetErrorString, "", (Status, const char**))                                                           \
  DO(cuInit, "", (unsigned))                                                                                 \
  DO(cuDriverGetVersion, "", (int*))                                                                         \
  DO(cuDeviceGetCount, "", (int*))                                                                           \
  DO(cuDeviceGet, "", (int*, int))                                                                           \
  DO(cuDeviceGetName, "", (char*, int, int))                                                                 \
  DO(cuDeviceGetAttribute, "", (int*, int, int))                                                             \
  DO(cuDeviceTotalMem, "_v2", (std::size_t*, int))                                                           \
  DO(cuDevicePrimaryCtxRetain, "", (CUctx_st**, int))                                                        \
  DO(cuCtxGetCurrent, "", (CUctx_st**))                                                                      \
  DO(cuCtxPushCurrent, "_v2", (CUctx_st*))                                                                   \
  DO(cuCtxPopCurrent, "_v2", (CUctx_st**))                                                                   \
  DO(cuCtxGetDevice, "", (int*))                                                                             \
  DO(cuMemAlloc, "_v2", (void**, std::size_t))                                                               \
  DO(cuMemFree, "_v2", (void*))                                                                              \
  DO(cuMemHostAlloc, "", (void**, std::size_t, unsigned))                                                    \
  DO(cuMemFreeHost, "", (void*))                                                                             \
  DO(cuPointerGetAttribute, "", (void*, int, const void*))                                                   \
  DO(cuMemcpyHtoDAsync, "_v2", (void*, const void*, std::size_t, CUstream_st*))                              \
  DO(cuMemcpyDtoHAsync, "_v2", (void*, const void*, std::size_t, CUstream_st*))                              \
  DO(cuMemsetD32Async, "", (void*, unsigned, std::size_t, CUstream_st*))                                     \
  DO(cuModuleLoadDataEx, "", (CUmod_st**, const void*, unsigned, int*, void**))                              \
  DO(cuModuleUnload, "", (CUmod_st*))                                                                        \
  DO(cuModuleGetFunction, "", (CUfunc_st**, CUmod_st*, const char*))                                         \
  DO(cuFuncGetAttribute, "", (int*, int, CUfunc_st*))                                                        \
  DO(cuLaunchKernel, "",                                                                                     \
     (CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream_st*,        \
      void**, void**))                                                                                       \
  DO(cuStreamCreate, "", (CUstream_st**, unsigned))                                                          \
  DO(cuStreamDestroy, "_v2", (CUstream_st*))                                                                 \
  DO(cuStreamGetCtx, "", (CUstream_st*, CUctx_st**))                                                         \
  DO(cuStreamSynchronize, "", (CUstream_st*))                                                                \
  DO(cuStreamWaitEvent, "", (CUstream_st*, CUevent_st*, unsigned))                                           \
  DO(cuEventCreate, "", (CUevent_st**, unsigned))                                                            \
  DO(cuEventDestroy, "_v2", (CUevent_st*))                                                                   \
  DO(cuEventRecord, "", (CUevent_st*, CUstream_st*))                                                         \
  DO(cuEventQuery, "", (CUevent_st*))                                                                        \
  DO(cuEventSynchronize, "", (CUevent_st*))                                                                  \
  DO(cuStreamIsCapturing, "", (CUstream_st*, int*))                                                          \
  DO(cuStreamGetCaptureInfo, "_v2", (CUstream_st*, int*, std::uint64_t*, CUgraph_st**, void*, std::size_t*)) \
  DO(cuThreadExchangeStreamCaptureMode, "", (int*))                                                          \
  DO(cuUserObjectCreate, "", (CUuserObject_st**, void*, void (*)(void*), unsigned, unsigned))                \
  DO(cuGraphRetainUserObject, "", (CUgraph_st*, CUuserObject_st*, unsigned, unsigned))

/// Throws DeviceError, with the driver's words for the status.
[[noreturn]] void fail(Status status, const char* function);

template <class Signature>
struct Function;

/// Calling it throws DeviceError if the driver fails; `unchecked` gives the status instead.
template <class... Parameters>
struct Function<Status(Parameters...)> {
  const char* name;
  Status (*unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const {
    if (const Status status = unchecked(arguments...); status != success) fail(status, name);
  }
};

struct Driver {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CLTALLY_MEMBER(name, version, parameters) Function<Status parameters> name{#name};
  CLTALLY_CUDA_FUNCTIONS(CLTALLY_MEMBER)
#undef CLTALLY_MEMBER
};

/// Loads and starts it at the first call that succeeds. Throws DeviceError, saying what is missing.
const Driver& driver();

/// While it lives, this thread's calls go to `context`.
class InContext {
 public:
  explicit InContext(CUctx_st* context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

 private:
  bool has_pushed_ = false;
};

/// The same for calls that allocate, free or wait. While any graph is being captured the driver refuses
/// those, and spoils the capture, unless it is told that they have nothing to do with the graph.
class BesideCapture {
 public:
  explicit BesideCapture(CUctx_st* context);
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;
  ~BesideCapture();

 private:
  static constexpr int relaxed = 2;

  InContext in_context_;
  int mode_ = relaxed;
};

}  // namespace cltally::detail::cuda
