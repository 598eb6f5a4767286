// Devices, and the queues on which calls run.
#ifndef CLTALLY_C_QUEUE_H
#define CLTALLY_C_QUEUE_H

#include "cltally/c/basics.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A family of kernels. Exact results do not depend on it.
typedef int cltally_path;
enum { CLTALLY_PATH_AUTOMATIC = 0, CLTALLY_PATH_NVIDIA = 1, CLTALLY_PATH_PORTABLE = 2, CLTALLY_PATH_CPU = 3 };

typedef int cltally_device_kind;
enum { CLTALLY_DEVICE_GPU = 0, CLTALLY_DEVICE_CPU = 1, CLTALLY_DEVICE_OTHER = 2 };

/// Set `struct_size`; the call fills in the rest. Longer names are cut short.
typedef struct cltally_device_info {
  size_t struct_size;
  cl_device_id id;
  char name[256];
  char vendor[256];
  char platform[256];
  char driver[256];
  cltally_device_kind kind;
  unsigned compute_units;
  cltally_path default_path;
  /// Bit `1 << path` is set for each path that it can run.
  unsigned paths;
  uint64_t memory_bytes;
} cltally_device_info;

/// The usable devices, best first. If there is none, the message says what to install.
cltally_status cltally_device_count(size_t* count);
cltally_status cltally_device_at(size_t position, cltally_device_info* info);

/// It holds compiled kernels and scratch memory, so keep it between calls. Threads may share it.
typedef struct cltally_queue cltally_queue;

typedef struct cltally_queue_options {
  size_t struct_size;
  /// Automatic means the variable CLTALLY_PATH, and failing that the device's default.
  cltally_path path;
  /// A position among the devices, "gpu", "cpu", or part of a device's or platform's name.
  /// Null means the variable CLTALLY_DEVICE, and failing that the best device.
  const char* device;
} cltally_queue_options;

cltally_status cltally_queue_create(const cltally_queue_options* options, cltally_queue** queue);
/// Borrows and retains your queue, in-order or not. The options may not name a device.
cltally_status cltally_queue_wrap(cl_command_queue native, const cltally_queue_options* options,
                                  cltally_queue** queue);
/// Handles may be released in any order, and while work is pending. Releasing null does nothing.
void cltally_queue_release(cltally_queue* queue);

/// Each is valid while the queue lives.
cltally_status cltally_queue_native(const cltally_queue* queue, cl_command_queue* native);
cltally_status cltally_queue_context(const cltally_queue* queue, cl_context* context);

cltally_status cltally_queue_device(const cltally_queue* queue, cltally_device_info* info);
cltally_status cltally_queue_path(const cltally_queue* queue, cltally_path* path);

/// Set `struct_size`; the call fills in the rest.
typedef struct cltally_usage {
  size_t struct_size;
  /// The most scratch memory that one call took since the last trim. Results are not scratch.
  uint64_t peak_scratch_bytes;
  /// Device memory that the queue holds for reuse.
  uint64_t pooled_bytes;
  uint64_t buffers_allocated;
  /// Programs built from source, rather than found in a cache, for this context and device.
  uint64_t programs_compiled;
} cltally_usage;

cltally_status cltally_queue_usage(const cltally_queue* queue, cltally_usage* usage);
/// Waits for everything enqueued so far.
cltally_status cltally_queue_finish(const cltally_queue* queue);
/// Gives pooled memory back to the device.
cltally_status cltally_queue_trim(const cltally_queue* queue);

#ifdef __cplusplus
}
#endif

#endif
