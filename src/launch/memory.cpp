#include "launch/memory.hpp"

#include <algorithm>
#include <cstring>

#include "core/support.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cltally::detail {
namespace {

BufferHandle create_buffer(const Context& context, cl_mem_flags flags, std::uint64_t bytes,
                           const void* data) {
  cl_int status = CL_SUCCESS;
  BufferHandle buffer(clCreateBuffer(context.native(), flags, bytes, const_cast<void*>(data), &status));
  check(status, "clCreateBuffer");
  return buffer;
}

void require_room(const Context& context, std::uint64_t bytes) {
  const DeviceFacts& facts = context.facts();
  if (bytes <= facts.max_allocation) return;
  throw DeviceError("an array of " + std::to_string(bytes) + " bytes does not fit in the memory of " +
                    facts.device.name + ", which allows " + std::to_string(facts.max_allocation) +
                    " in one buffer");
}

#ifdef __linux__
constexpr std::uint64_t huge_page = 2U << 20U;

/// CPU drivers allocate small pages, whose faults and TLB misses slow a pass over a large array.
BufferHandle create_on_huge_pages(const Context& context, std::uint64_t bytes, const void* data) {
  const std::uint64_t rounded = round_up(bytes, huge_page);
  std::unique_ptr<void, void (*)(void*)> pages(std::aligned_alloc(huge_page, rounded), std::free);
  if (!pages) throw DeviceError("the host lacks the memory for " + std::to_string(bytes) + " bytes");
  madvise(pages.get(), rounded, MADV_HUGEPAGE);
  if (data != nullptr) std::memcpy(pages.get(), data, bytes);
  BufferHandle buffer = create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages.get());
  const auto free_pages = [](cl_mem /*buffer*/, void* address) { std::free(address); };
  check(clSetMemObjectDestructorCallback(buffer.get(), free_pages, pages.get()),
        "clSetMemObjectDestructorCallback");
  static_cast<void>(pages.release());
  return buffer;
}
#endif

Location location_of(cl_mem buffer) {
  if (const void* host = info<void*>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR)) {
    return {nullptr, reinterpret_cast<std::uintptr_t>(host)};
  }
  auto* parent = info<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return {buffer, 0};
  return {parent, info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET)};
}

}  // namespace

std::unique_ptr<Memory> Memory::allocate(const Context& context, std::uint64_t bytes, const void* data) {
  require_room(context, bytes);
  // OpenCL has no empty buffers.
  if (bytes == 0) return allocate(context, 1);
#ifdef __linux__
  if (context.facts().device.kind == DeviceKind::cpu && bytes >= 2 * huge_page) {
    auto memory = std::make_unique<Memory>(create_on_huge_pages(context, bytes, data));
    memory->owns_pages_ = true;
    return memory;
  }
#endif
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (data != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  return std::make_unique<Memory>(create_buffer(context, flags, bytes, data));
}

std::unique_ptr<Memory> Memory::over_host(const Context& context, std::uint64_t bytes, const void* data) {
  require_room(context, bytes);
  return std::make_unique<Memory>(
      create_buffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, bytes, data));
}

Memory::Memory(BufferHandle buffer)
    : buffer_(std::move(buffer)),
      context_(info<cl_context>(clGetMemObjectInfo, native(), CL_MEM_CONTEXT)),
      bytes_(info<std::size_t>(clGetMemObjectInfo, native(), CL_MEM_SIZE)),
      flags_(info<cl_mem_flags>(clGetMemObjectInfo, native(), CL_MEM_FLAGS)),
      location_(location_of(native())) {}

void Memory::add_user(const EventHandle& done) {
  review_users();
  users_.push_back(done);
}

void Memory::review_users() {
  // An error in place of a status means that the command has ended too, with its work undone.
  std::erase_if(users_, [this](const EventHandle& event) {
    cl_int status = CL_COMPLETE;
    const cl_int answer =
        clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (answer != CL_SUCCESS || status < CL_COMPLETE) retire();
    return status <= CL_COMPLETE;
  });
}

}  // namespace cltally::detail
