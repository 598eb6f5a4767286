// Reads, writes, copies, fills and maps: which bytes each touches, and what follows from that.
#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"
#include "check/intercept/pending.hpp"
#include "check/intercept/readback.hpp"

namespace cltally::check {
namespace {

using Triple = std::array<size_t, 3>;
using Job = PendingTransfers::Job;

Triple triple(const size_t* values) {
  return values == nullptr ? Triple{} : Triple{values[0], values[1], values[2]};
}

/// One end of a transfer: rows of bytes in a buffer, or in the host's memory.
struct Box {
  const View* view = nullptr;
  size_t start = 0;
  Triple extent{};  ///< The bytes of a row, the rows of a slice, and the slices.
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  Box() = default;
  Box(const View* in, size_t base, Triple origin, Triple region, size_t row, size_t slice)
      : view(in),
        extent(region),
        row_pitch(row == 0 ? region[0] : row),
        slice_pitch(slice == 0 ? row_pitch * region[1] : slice) {
    start = base + origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
  }

  size_t rows() const { return extent[1] * extent[2]; }
  size_t row(size_t index) const {
    return start + index % extent[1] * row_pitch + index / extent[1] * slice_pitch;
  }

  /// False for arguments that the driver will refuse.
  bool is_sound() const {
    if (view == nullptr) return start != 0;
    const auto fits = [&](size_t size) { return size > 0 && size <= view->size; };
    return std::all_of(extent.begin(), extent.end(), fits) && fits(rows()) &&
           start - view->offset < view->size && fits(row(rows() - 1) - view->offset + extent[0]);
  }

  Spans bytes() const {
    Spans all;
    for (size_t index = 0; index < rows(); ++index) all.add(row(index), extent[0]);
    all.tidy();
    return all;
  }
};

Box in_buffer(cl_mem memory, Triple origin, Triple region, size_t row_pitch = 0, size_t slice_pitch = 0) {
  const View* view = view_of(memory);
  return {view, view->offset, origin, region, row_pitch, slice_pitch};
}

Box in_buffer(cl_mem memory, size_t offset, size_t size) {
  return in_buffer(memory, {offset, 0, 0}, {size, 1, 1});
}

Box in_image(cl_mem memory, const size_t* origin, const size_t* region) {
  const ImageShape& image = view_of(memory)->image;
  const auto in_bytes = [&](Triple pixels) {
    return Triple{pixels[0] * image.pixel_size, pixels[1], pixels[2]};
  };
  const size_t row = image.extent[0] * image.pixel_size;
  return in_buffer(memory, in_bytes(triple(origin)), in_bytes(triple(region)), row, row * image.extent[1]);
}

Box on_host(const void* pointer, const Box& like, size_t row_pitch = 0, size_t slice_pitch = 0,
            Triple origin = {}) {
  // The layers of an array of 1D images count as its rows here.
  if (like.view->image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) row_pitch = slice_pitch;
  if (pointer == nullptr) return {};
  return {nullptr, reinterpret_cast<size_t>(pointer), origin, like.extent, row_pitch, slice_pitch};
}

/// Kernels and maps change such memory too, so nothing can be said of what it should hold.
bool backs_a_buffer(const Spans& memory) {
  return std::any_of(views().begin(), views().end(), [&](const auto& entry) {
    return (entry.second.flags & CL_MEM_USE_HOST_PTR) != 0 &&
           memory.overlap(
               {query<size_t>(driver().clGetMemObjectInfo, entry.first, CL_MEM_HOST_PTR), entry.second.size});
  });
}

/// Waits for the command, and checks its place among the others. False if it has yet to run.
bool settle(const Box& box, Mode mode) {
  const Call& call = *current_call();
  const bool has_run = run_now(call.queue);
  if (has_run) check_order(*box.view->buffer, call.command, mode, box.bytes());
  return has_run;
}

void mark_written(const Box& box) {
  Buffer& buffer = *box.view->buffer;
  engine().fetch_marks(buffer);
  const Spans bytes = box.is_sound() ? box.bytes() : Spans(0, buffer.size);
  for (const Span& run : bytes.runs()) buffer.shadow.fill(run.begin, run.end - run.begin, defined);
}

template <typename Enqueue>
cl_int enqueue_waiting(cl_bool blocking, Enqueue enqueue) {
  if (blocking == CL_FALSE) return enqueue();
  const Waiting waiting;
  return enqueue();
}

template <typename Enqueue>
cl_int move(Job job, const Box& device, const Box& host, cl_bool blocking, Enqueue enqueue) {
  const Command& command = current_call()->command;
  const bool reads = job == Job::read;
  const bool is_sound = device.is_sound() && host.is_sound();
  const Spans memory = is_sound ? host.bytes() : Spans();
  pending_transfers().make_way(command, reads ? Mode::write : Mode::read, memory);
  const bool stays_pending =
      is_sound && blocking == CL_FALSE && !user_event_is_open() && !backs_a_buffer(memory);
  const std::string before = stays_pending && reads ? PendingTransfers::copy_of(memory) : "";

  const cl_int status = enqueue_waiting(blocking, enqueue);
  if (status != CL_SUCCESS) return status;
  const bool has_run = is_sound && settle(device, reads ? Mode::read : Mode::write);
  if (!reads) {
    mark_written(device);
    Buffer& buffer = *device.view->buffer;
    const auto [finding, count] = std::exchange(buffer.blank_read, {});
    if (buffer.role.variable.empty()) journal().discount(finding, count);
  }
  if (reads && has_run) check_readback(*device.view->buffer, device.bytes());
  if (stays_pending && has_run) pending_transfers().add(job, command, *device.view->buffer, memory, before);
  if (blocking != CL_FALSE) host_learns(command.clock);
  return status;
}

cl_int copied(cl_int status, const Box& from, const Box& to) {
  if (status != CL_SUCCESS) return status;
  if (!from.is_sound() || !to.is_sound() || !settle(from, Mode::read) || !settle(to, Mode::write)) {
    mark_written(to);
    return status;
  }
  Buffer& source = *from.view->buffer;
  Buffer& target = *to.view->buffer;
  engine().fetch_marks(source);
  engine().fetch_marks(target);
  for (size_t row = 0; row < from.rows(); ++row) {
    target.shadow.copy(to.row(row), source.shadow, from.row(row), from.extent[0]);
  }
  if (target.last_writing_launch == 0 &&
      &source != &target) {  // A staging buffer goes by the name of what it stages.
    target.role = source.role;
    target.last_writing_launch = source.last_writing_launch;
    target.excused_by = source.excused_by;
  }
  return status;
}

cl_int filled(cl_int status, const Box& box) {
  if (status != CL_SUCCESS) return status;
  if (box.is_sound()) settle(box, Mode::write);
  mark_written(box);
  return status;
}

void* mapped(void* pointer, const Box& box, const Box& host, cl_map_flags flags, cl_bool blocking) {
  if (pointer == nullptr || !box.is_sound()) return pointer;
  Buffer& buffer = *box.view->buffer;
  const bool writable = flags != CL_MAP_READ;
  const bool has_run = settle(box, writable ? Mode::write : Mode::read);
  engine().fetch_marks(buffer);
  // Mapping for both is how many programs fill a buffer, so it counts as a read only of a kernel's output.
  const bool holds_output =
      buffer.last_writing_launch != 0 && buffer.shadow.any_defined(box.start, box.extent[0]);
  if (has_run && (flags & CL_MAP_READ) != 0 && (!writable || holds_output))
    check_readback(buffer, box.bytes());
  if (writable) mark_written(box);
  buffer.mappings.push_back({box.bytes(), writable, pointer, host.bytes()});

  const Command& command = current_call()->command;
  if (blocking != CL_FALSE) {
    host_learns(command.clock);
  } else if (has_run) {
    pending_transfers().add(writable ? Job::map_to_write : Job::map_to_read, command, buffer, host.bytes());
  }
  return pointer;
}

// Every entry point below ends in a count of events, a wait list and an event, which the guard deals with.

template <auto entry, Job job, typename Pointer, typename... Events>
cl_int CL_API_CALL move_range(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                              size_t size, Pointer host, Events... events) {
  const Box box = in_buffer(buffer, offset, size);
  return move(job, box, on_host(host, box), blocking,
              [&] { return (driver().*entry)(queue, buffer, blocking, offset, size, host, events...); });
}

template <auto entry, Job job, typename Pointer, typename... Events>
cl_int CL_API_CALL move_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                  const size_t* origin, const size_t* host_origin, const size_t* region,
                                  size_t row, size_t slice, size_t host_row, size_t host_slice, Pointer host,
                                  Events... events) {
  const Box box = in_buffer(buffer, triple(origin), triple(region), row, slice);
  return move(job, box, on_host(host, box, host_row, host_slice, triple(host_origin)), blocking, [&] {
    return (driver().*entry)(queue, buffer, blocking, origin, host_origin, region, row, slice, host_row,
                             host_slice, host, events...);
  });
}

template <auto entry, Job job, typename Pointer, typename... Events>
cl_int CL_API_CALL move_pixels(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                               const size_t* region, size_t row, size_t slice, Pointer host,
                               Events... events) {
  const Box box = in_image(image, origin, region);
  return move(job, box, on_host(host, box, row, slice), blocking, [&] {
    return (driver().*entry)(queue, image, blocking, origin, region, row, slice, host, events...);
  });
}

template <typename... Events>
cl_int CL_API_CALL copy_range(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                              size_t to_offset, size_t size, Events... events) {
  return copied(driver().clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, events...),
                in_buffer(from, from_offset, size), in_buffer(to, to_offset, size));
}

template <typename... Events>
cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                                  const size_t* to_origin, const size_t* region, size_t from_row,
                                  size_t from_slice, size_t to_row, size_t to_slice, Events... events) {
  return copied(driver().clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                                 from_slice, to_row, to_slice, events...),
                in_buffer(from, triple(from_origin), triple(region), from_row, from_slice),
                in_buffer(to, triple(to_origin), triple(region), to_row, to_slice));
}

template <typename... Events>
cl_int CL_API_CALL copy_pixels(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                               const size_t* to_origin, const size_t* region, Events... events) {
  return copied(driver().clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, events...),
                in_image(from, from_origin, region), in_image(to, to_origin, region));
}

template <typename... Events>
cl_int CL_API_CALL copy_from_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* origin,
                                   const size_t* region, size_t offset, Events... events) {
  const Box pixels = in_image(from, origin, region);
  return copied(driver().clEnqueueCopyImageToBuffer(queue, from, to, origin, region, offset, events...),
                pixels, in_buffer(to, {offset, 0, 0}, pixels.extent));
}

template <typename... Events>
cl_int CL_API_CALL copy_to_image(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                                 const size_t* origin, const size_t* region, Events... events) {
  const Box pixels = in_image(to, origin, region);
  return copied(driver().clEnqueueCopyBufferToImage(queue, from, to, offset, origin, region, events...),
                in_buffer(from, {offset, 0, 0}, pixels.extent), pixels);
}

template <typename... Events>
cl_int CL_API_CALL fill_range(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                              size_t offset, size_t size, Events... events) {
  const cl_int status =
      driver().clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, events...);
  return size == 0 ? status : filled(status, in_buffer(buffer, offset, size));
}

template <typename... Events>
cl_int CL_API_CALL fill_pixels(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                               const size_t* region, Events... events) {
  return filled(driver().clEnqueueFillImage(queue, image, colour, origin, region, events...),
                in_image(image, origin, region));
}

template <typename... Events>
void* CL_API_CALL map_range(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                            size_t offset, size_t size, Events... events) {
  void* pointer =
      (Waiting(), driver().clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, events...));
  const Box box = in_buffer(buffer, offset, size);
  return mapped(pointer, box, on_host(pointer, box), flags, blocking);
}

template <typename... Events>
void* CL_API_CALL map_pixels(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                             const size_t* origin, const size_t* region, size_t* row, size_t* slice,
                             Events... events) {
  void* pointer = (Waiting(), driver().clEnqueueMapImage(queue, image, blocking, flags, origin, region, row,
                                                         slice, events...));
  if (pointer == nullptr) return nullptr;
  const Box box = in_image(image, origin, region);
  return mapped(pointer, box, on_host(pointer, box, *row, slice == nullptr ? 0 : *slice), flags, blocking);
}

template <typename... Events>
cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void* pointer, Events... events) {
  Buffer& buffer = *view_of(memory)->buffer;
  const auto mapping = std::find_if(buffer.mappings.begin(), buffer.mappings.end(),
                                    [&](const Buffer::Mapping& m) { return m.pointer == pointer; });
  if (mapping != buffer.mappings.end()) {
    pending_transfers().check_unmap(mapping->host);
    if (mapping->writable && !user_event_is_open())
      check_order(buffer, current_call()->command, Mode::write, mapping->bytes);
    buffer.mappings.erase(mapping);
  }
  return driver().clEnqueueUnmapMemObject(queue, memory, pointer, events...);
}

}  // namespace

void hook_transfers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clEnqueueReadBuffer = move_range<&Table::clEnqueueReadBuffer, Job::read>;
  table.clEnqueueWriteBuffer = move_range<&Table::clEnqueueWriteBuffer, Job::write>;
  table.clEnqueueReadBufferRect = move_rectangle<&Table::clEnqueueReadBufferRect, Job::read>;
  table.clEnqueueWriteBufferRect = move_rectangle<&Table::clEnqueueWriteBufferRect, Job::write>;
  table.clEnqueueReadImage = move_pixels<&Table::clEnqueueReadImage, Job::read>;
  table.clEnqueueWriteImage = move_pixels<&Table::clEnqueueWriteImage, Job::write>;
  table.clEnqueueCopyBuffer = copy_range;
  table.clEnqueueCopyBufferRect = copy_rectangle;
  table.clEnqueueCopyImage = copy_pixels;
  table.clEnqueueCopyImageToBuffer = copy_from_image;
  table.clEnqueueCopyBufferToImage = copy_to_image;
  table.clEnqueueFillBuffer = fill_range;
  table.clEnqueueFillImage = fill_pixels;
  table.clEnqueueMapBuffer = map_range;
  table.clEnqueueMapImage = map_pixels;
  table.clEnqueueUnmapMemObject = unmap;
}

}  // namespace cltally::check
