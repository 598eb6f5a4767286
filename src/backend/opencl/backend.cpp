// Contexts and buffers.
#include <cstring>

#include "backend/opencl/opencl.hpp"
#include "core/support.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cltally::detail::opencl {
namespace {

ContextHandle create_context(cl_device_id device) {
  auto* platform = info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  ContextHandle context(clCreateContext(properties, 1, &device, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  return context;
}

/// PoCL, for one, names its compiler only in the platform's version.
std::string identity_of(const Device& device) {
  auto* platform = info<cl_platform_id>(clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM);
  return device.platform + '\n' + text_info(clGetPlatformInfo, platform, CL_PLATFORM_VERSION) + '\n' +
         device.name + '\n' + text_info(clGetDeviceInfo, device.id, CL_DEVICE_VERSION) + '\n' + device.driver;
}

/// Takes over the caller's reference.
std::shared_ptr<void> owned(cl_mem buffer) { return std::shared_ptr<_cl_mem>(buffer, clReleaseMemObject); }

class OpenclBackend final : public Backend {
 public:
  OpenclBackend(ContextHandle handle, cl_device_id device)
      : handle_(std::move(handle)), facts_(facts_of(device)), identity_(identity_of(facts_.device)) {}

  [[nodiscard]] cl_context handle() const noexcept { return handle_.get(); }
  [[nodiscard]] const DeviceFacts& facts() const noexcept override { return facts_; }
  [[nodiscard]] const void* context() const noexcept override { return handle(); }
  [[nodiscard]] const std::string& identity() const noexcept override { return identity_; }

  [[nodiscard]] Allocation allocate(std::uint64_t bytes, const void* data) const override {
#ifdef __linux__
    if (facts_.device.kind == DeviceKind::cpu && bytes >= 2 * huge_page) return on_huge_pages(bytes, data);
#endif
    return create(CL_MEM_READ_WRITE | (data != nullptr ? CL_MEM_COPY_HOST_PTR : 0), bytes,
                  const_cast<void*>(data));
  }

  [[nodiscard]] Allocation over_host(std::uint64_t bytes, void* data, bool is_writable) const override {
    Allocation buffer =
        create((is_writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) | CL_MEM_USE_HOST_PTR, bytes, data);
    buffer.host = data;
    buffer.is_borrowed = true;
    buffer.kernels_may_write = is_writable;
    return buffer;
  }

  [[nodiscard]] std::shared_ptr<Module> compile(const std::string& source,
                                                const std::string& options) const override {
    return opencl::compile(handle(), facts_.device.id, source, options);
  }

  [[nodiscard]] std::shared_ptr<Module> load(const std::string& binary,
                                             const std::string& options) const override {
    return opencl::load(handle(), facts_.device.id, binary, options);
  }

  [[nodiscard]] std::unique_ptr<Stream> open_stream() const override {
    return opencl::open_stream(handle(), facts_.device.id);
  }

 private:
  Allocation create(cl_mem_flags flags, std::uint64_t bytes, void* data) const {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(handle(), flags, bytes, data, &status);
    check(status, "clCreateBuffer");
    return {.handle = owned(buffer), .context = context(), .bytes = bytes, .whole = buffer};
  }

#ifdef __linux__
  static constexpr std::uint64_t huge_page = 2U << 20U;

  /// CPU drivers allocate small pages, whose faults and TLB misses slow a pass over a large array.
  Allocation on_huge_pages(std::uint64_t bytes, const void* data) const {
    const std::uint64_t rounded = round_up(bytes, huge_page);
    std::unique_ptr<void, void (*)(void*)> pages(std::aligned_alloc(huge_page, rounded), std::free);
    if (!pages) throw DeviceError("the host lacks the memory for " + std::to_string(bytes) + " bytes");
    madvise(pages.get(), rounded, MADV_HUGEPAGE);
    if (data != nullptr) std::memcpy(pages.get(), data, bytes);
    Allocation buffer = create(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages.get());
    const auto free_pages = [](cl_mem /*buffer*/, void* address) { std::free(address); };
    check(clSetMemObjectDestructorCallback(native(buffer), free_pages, pages.get()),
          "clSetMemObjectDestructorCallback");
    buffer.host = pages.release();
    return buffer;
  }
#endif

  ContextHandle handle_;
  DeviceFacts facts_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Backend> backend_of(cl_context context, cl_device_id device) {
  return std::make_unique<OpenclBackend>(
      context != nullptr ? ContextHandle::retain(context) : create_context(device), device);
}

cl_context native(const Backend& backend) noexcept {
  const auto* ours = dynamic_cast<const OpenclBackend*>(&backend);
  return ours != nullptr ? ours->handle() : nullptr;
}

Allocation allocation_of(cl_mem buffer) {
  const auto flags = info<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
  auto* parent = info<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  void* host = info<void*>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR);
  check(clRetainMemObject(buffer), "clRetainMemObject");
  std::shared_ptr<void> handle = owned(buffer);
  return {.handle = std::move(handle),
          .context = info<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT),
          .bytes = info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE),
          .whole = parent != nullptr ? parent : buffer,
          .start = parent != nullptr ? info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET) : 0,
          .host = host,
          .is_borrowed = host != nullptr,
          .kernels_may_read = (flags & CL_MEM_WRITE_ONLY) == 0,
          .kernels_may_write = (flags & CL_MEM_READ_ONLY) == 0,
          .host_may_read = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0};
}

}  // namespace cltally::detail::opencl
