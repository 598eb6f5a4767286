// Devices, contexts and memory.
#include <array>

#include "backend/cuda/cuda.hpp"
#include "backend/mask.hpp"
#include "core/support.hpp"

namespace cltally::detail::cuda {
namespace {

enum class Attribute : std::uint8_t {
  max_group = 1,
  local_bytes = 8,
  compute_units = 16,
  cache_bytes = 38,
  major = 75,
  minor = 76
};

/// A device's handle is its number.
int device_of(CUctx_st* context) {
  const InContext in_context(context);
  int id = 0;
  driver().cuCtxGetDevice(&id);
  return id;
}

DeviceFacts facts_of(int id) {
  const auto number = [id](Attribute name) {
    int value = 0;
    driver().cuDeviceGetAttribute(&value, static_cast<int>(name), id);
    return static_cast<unsigned>(value);
  };
  std::array<char, 256> name{};
  driver().cuDeviceGetName(name.data(), name.size() - 1, id);
  int version = 0;
  driver().cuDriverGetVersion(&version);
  std::size_t memory_bytes = 0;
  driver().cuDeviceTotalMem(&memory_bytes, id);

  DeviceFacts facts;
  Device& device = facts.device;
  device.name = name.data();
  device.vendor = "NVIDIA Corporation";
  device.platform = "CUDA";
  device.driver = std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
  device.kind = DeviceKind::gpu;
  device.compute_units = number(Attribute::compute_units);
  device.memory_bytes = facts.max_allocation = memory_bytes;
  facts.fp64 = facts.int64_atomics = facts.exact_divide = facts.trusted_loops = true;
  facts.compute_capability = 10 * number(Attribute::major) + number(Attribute::minor);
  facts.max_group = number(Attribute::max_group);
  facts.local_bytes = number(Attribute::local_bytes);
  facts.cache_bytes = number(Attribute::cache_bytes);
  facts.max_parameter_bytes = 4096;
  apply_mask(environment("CLTALLY_MASK"), facts);
  device.paths = paths_of(facts);
  return facts;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(CUctx_st* handle)
      : handle_(handle),
        device_(device_of(handle)),
        facts_(facts_of(device_)),
        identity_("CUDA\n" + facts_.device.name + '\n' + facts_.device.driver),
        uploads_(cuda::open_stream(handle)) {}

  [[nodiscard]] CUctx_st* handle() const noexcept { return handle_; }
  [[nodiscard]] int device() const noexcept { return device_; }
  [[nodiscard]] const DeviceFacts& facts() const noexcept override { return facts_; }
  [[nodiscard]] const void* context() const noexcept override { return handle_; }
  [[nodiscard]] const std::string& identity() const noexcept override { return identity_; }

  /// Freeing waits for the device, so no kernel is left using the memory.
  [[nodiscard]] Allocation allocate(std::uint64_t bytes, const void* data) const override {
    const BesideCapture beside(handle_);
    void* address = nullptr;
    driver().cuMemAlloc(&address, bytes);
    Allocation buffer = allocation_of(handle_, owned(handle_, address, driver().cuMemFree), bytes);
    if (data != nullptr) uploads_->write(buffer, bytes, data)->wait();
    return buffer;
  }

  [[nodiscard]] Allocation over_host(std::uint64_t /*bytes*/, void* /*data*/,
                                     bool /*is_writable*/) const override {
    throw DeviceError(facts_.device.name + " cannot work on host memory in place");
  }

  [[nodiscard]] std::shared_ptr<Module> compile(const std::string& source,
                                                const std::string& options) const override {
    return cuda::load(handle_, compile_to_ptx(facts_.compute_capability, source, options), options);
  }

  [[nodiscard]] std::shared_ptr<Module> load(const std::string& binary,
                                             const std::string& options) const override {
    std::shared_ptr<Module> module;
    ignoring_failure([&] { module = cuda::load(handle_, binary, options); });
    return module;
  }

  [[nodiscard]] std::unique_ptr<Stream> open_stream() const override { return cuda::open_stream(handle_); }

 private:
  CUctx_st* handle_;
  int device_;
  DeviceFacts facts_;
  std::string identity_;
  std::unique_ptr<Stream> uploads_;
};

}  // namespace

bool is_available() {
  int count = 0;
  ignoring_failure([&] { driver().cuDeviceGetCount(&count); });
  return count > 0;
}

CUctx_st* primary_context(unsigned ordinal) {
  int count = 0;
  driver().cuDeviceGetCount(&count);
  if (ordinal >= static_cast<unsigned>(count)) {
    throw DeviceError("there is no CUDA device " + std::to_string(ordinal) + ": the driver shows " +
                      std::to_string(count) + ", numbered from 0");
  }
  int device = 0;
  driver().cuDeviceGet(&device, static_cast<int>(ordinal));
  // It is never released, as in CUDA's runtime.
  CUctx_st* context = nullptr;
  driver().cuDevicePrimaryCtxRetain(&context, device);
  return context;
}

CUctx_st* context_of(CUstream_st* stream) {
  constexpr std::uintptr_t last_default_stream = 2;
  CUctx_st* context = nullptr;
  if (reinterpret_cast<std::uintptr_t>(stream) > last_default_stream) {
    driver().cuStreamGetCtx(stream, &context);
  } else {
    driver().cuCtxGetCurrent(&context);
  }
  return context != nullptr ? context : primary_context(0);
}

std::unique_ptr<Backend> backend_of(CUctx_st* context) { return std::make_unique<CudaBackend>(context); }

CUctx_st* native(const Backend& backend) noexcept {
  const auto* ours = dynamic_cast<const CudaBackend*>(&backend);
  return ours != nullptr ? ours->handle() : nullptr;
}

std::optional<unsigned> ordinal_of(const Backend& backend) noexcept {
  const auto* ours = dynamic_cast<const CudaBackend*>(&backend);
  return ours != nullptr ? std::optional<unsigned>(ours->device()) : std::nullopt;
}

Allocation allocation_of(CUctx_st* context, std::shared_ptr<void> memory, std::uint64_t bytes) {
  // All memory is a part of the context's one range of addresses.
  const auto start = reinterpret_cast<std::uintptr_t>(memory.get());
  return {.handle = std::move(memory), .context = context, .bytes = bytes, .whole = context, .start = start};
}

bool can_reach(CUctx_st* context, const void* address) {
  constexpr int device_pointer = 3;
  const InContext in_context(context);
  void* reached = nullptr;
  return driver().cuPointerGetAttribute.unchecked(&reached, device_pointer, address) == success &&
         reached == address;
}

}  // namespace cltally::detail::cuda
