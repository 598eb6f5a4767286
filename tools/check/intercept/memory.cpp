// Which part of which buffer each cl_mem stands for.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"
#include "check/intercept/pending.hpp"

namespace cltally::check {
namespace {

cl_device_id device_of(cl_context context) {
  return query_device(driver().clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                 cl_int* status) {
  static bool last_was_too_large = false;
  Call& call = *current_call();

  cl_mem buffer = driver().clCreateBuffer(context, flags, size, host, status);
  if (buffer == nullptr && size > 0 && *status == CL_INVALID_BUFFER_SIZE) {
    const auto limit =
        query<cl_ulong>(driver().clGetDeviceInfo, device_of(context), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    call.finding.summary = fmt::format("{} is more than the device's limit of {}", counted(size, "byte"),
                                       counted(limit, "byte"));
    last_was_too_large = true;
    return nullptr;
  }
  if (buffer != nullptr && (flags & CL_MEM_COPY_HOST_PTR) != 0)
    pending_transfers().check_copy_into_new_buffer({reinterpret_cast<size_t>(host), size});
  if (buffer == nullptr) {
    if (size == 0) call.finding.summary = "the size is 0";
    if (*status == CL_INVALID_HOST_PTR) {
      call.finding.summary = host == nullptr ? "the flags ask for a host pointer, but it is null"
                                             : "a host pointer is given, but no flag says to copy or use it";
    }
  }
  // Asking for less is taken as handling the refusal, until the program uses a null buffer.
  if (std::exchange(last_was_too_large, false) && buffer != nullptr) {
    journal().set_withdrawn(host_state().failed_allocation, true);
  }
  return buffer;
}

/// A driver may accept any origin. Most refuse a misaligned one, but they differ in the alignment.
cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                     const void* info, cl_int* status) {
  cl_mem part = driver().clCreateSubBuffer(parent, flags, type, info, status);
  if (part == nullptr) return nullptr;
  const size_t origin = static_cast<const cl_buffer_region*>(info)->origin;
  auto* context = query<cl_context>(driver().clGetMemObjectInfo, parent, CL_MEM_CONTEXT);
  const size_t alignment =
      query<cl_uint>(driver().clGetDeviceInfo, device_of(context), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (origin % alignment != 0) {
    journal().record("misaligned sub-buffer", [&] {
      Finding finding;
      finding.kind = Kind::device_dependent;
      finding.is_warning = true;
      finding.summary =
          fmt::format("a sub-buffer starts at byte {}, which is not a multiple of {}", origin, alignment);
      finding.why = "Most devices refuse it with CL_MISALIGNED_SUB_BUFFER_OFFSET.";
      finding.fix =
          "Align the origin to CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits, or pass an offset to the "
          "kernel.";
      return finding;
    });
  }
  return part;
}

ImageShape shape_of(cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) { return query<size_t>(driver().clGetImageInfo, image, name); };
  ImageShape shape{.type = type, .pixel_size = size(CL_IMAGE_ELEMENT_SIZE)};
  shape.channel_type =
      query<cl_image_format>(driver().clGetImageInfo, image, CL_IMAGE_FORMAT).image_channel_data_type;
  shape.extent[shape.axes++] = size(CL_IMAGE_WIDTH);
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    shape.extent[shape.axes++] = size(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE3D) shape.extent[shape.axes++] = size(CL_IMAGE_DEPTH);
  if (shape.is_array()) shape.extent[shape.axes++] = size(CL_IMAGE_ARRAY_SIZE);
  return shape;
}

}  // namespace

std::map<cl_mem, View>& views() {
  static auto& live = *new std::map<cl_mem, View>;
  return live;
}

void track(cl_mem memory, bool is_foreign) {
  const auto get = driver().clGetMemObjectInfo;
  View view{std::exchange(host_state().newest_buffer, nullptr), query<size_t>(get, memory, CL_MEM_OFFSET),
            query<size_t>(get, memory, CL_MEM_SIZE), query<cl_mem_flags>(get, memory, CL_MEM_FLAGS),
            query<cl_context>(get, memory, CL_MEM_CONTEXT)};
  cl_mem parent = query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  if (type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE) {
    view.image = shape_of(memory, type);
    view.size = view.image.pixel_size * view.image.extent[0] * view.image.extent[1] * view.image.extent[2];
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      parent = query<cl_mem>(driver().clGetImageInfo, memory, CL_IMAGE_BUFFER);
  }
  if (const View* whole = view_of(parent)) {
    view.buffer = whole->buffer;
    view.offset += whole->offset;
    view.parent = parent;
    note_retain(parent);
  } else {
    if (!view.buffer) view.buffer = std::make_shared<Buffer>();
    view.buffer->memory = memory;
    view.buffer->size = std::max(view.buffer->size, view.size);
    const bool has_data = is_foreign || (view.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
    view.buffer->shadow.reset(view.buffer->size, has_data ? defined : unwritten);
  }
  views()[memory] = view;
}

void forget_memory(const void* object) {
  const auto released = views().extract(static_cast<cl_mem>(const_cast<void*>(object)));
  if (!released) return;
  const View& view = released.mapped();
  if (view.parent == nullptr) view.buffer->memory = nullptr;
  note_release(view.parent);
}

const View* view_of(cl_mem memory) {
  const auto entry = views().find(memory);
  return entry == views().end() ? nullptr : &entry->second;
}

void hook_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
}

}  // namespace cltally::check
