#include "backend/cuda/driver.hpp"

#ifdef __linux__
#include <dlfcn.h>
#endif

#include <string>

#include "cltally/error.hpp"

namespace cltally::detail::cuda {
namespace {

std::string describe(const Driver& functions, Status status) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (functions.cuGetErrorName.unchecked(status, &name) != success ||
      functions.cuGetErrorString.unchecked(status, &meaning) != success) {
    return "CUDA error " + std::to_string(status);
  }
  return std::string(name) + " (" + meaning + ")";
}

#ifdef __linux__
template <class Signature>
void find(void* library, const char* symbol, Function<Signature>& function) {
  function.unchecked = reinterpret_cast<Signature*>(dlsym(library, symbol));
  if (function.unchecked != nullptr) return;
  throw DeviceError(std::string("NVIDIA's driver lacks ") + symbol +
                    ". Install one that supports CUDA 11.3 or later.");
}

Driver load() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw DeviceError(std::string("CUDA needs NVIDIA's driver, and its libcuda.so.1 cannot be loaded (") +
                      dlerror() + "). Install the driver, or give the container access to the GPU.");
  }
  Driver functions;
#define CLTALLY_FIND(name, version, parameters) find(library, #name version, functions.name);
  CLTALLY_CUDA_FUNCTIONS(CLTALLY_FIND)
#undef CLTALLY_FIND
  if (const Status status = functions.cuInit.unchecked(0); status != success)
    throw DeviceError("NVIDIA's driver cannot start CUDA: " + describe(functions, status));
  return functions;
}
#else
Driver load() {
  throw DeviceError("cltally runs on CUDA only on Linux; name the GPU's OpenCL device instead");
}
#endif

}  // namespace

const Driver& driver() {
  static const Driver functions = load();
  return functions;
}

void fail(Status status, const char* function) {
  const std::string cause = status == out_of_memory ? "the device lacks the memory: " : "";
  throw DeviceError(cause + function + " failed with " + describe(driver(), status));
}

InContext::InContext(CUctx_st* context) {
  CUctx_st* current = nullptr;
  driver().cuCtxGetCurrent(&current);
  if (current == context) return;
  driver().cuCtxPushCurrent(context);
  has_pushed_ = true;
}

InContext::~InContext() {
  CUctx_st* popped = nullptr;
  if (has_pushed_) driver().cuCtxPopCurrent.unchecked(&popped);
}

BesideCapture::BesideCapture(CUctx_st* context) : in_context_(context) {
  driver().cuThreadExchangeStreamCaptureMode(&mode_);
}

BesideCapture::~BesideCapture() { driver().cuThreadExchangeStreamCaptureMode.unchecked(&mode_); }

}  // namespace cltally::detail::cuda
