// What the whole C interface shares: status codes, options and wait lists.
#ifndef CLTALLY_C_BASICS_H
#define CLTALLY_C_BASICS_H

#include <stddef.h>
#include <stdint.h>

#include "cltally/opencl.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/// Every function that can fail returns one. After a failure, any handle that it was to give is null.
typedef int cltally_status;
enum {
  CLTALLY_OK = 0,
  /// The call was refused before any launch. The message names the argument.
  CLTALLY_USAGE_ERROR = 1,
  /// An expression, operator or struct does not compile. The message quotes it.
  CLTALLY_COMPILE_ERROR = 2,
  /// There is no suitable device, it lacks the memory, or an OpenCL call failed.
  CLTALLY_DEVICE_ERROR = 3,
  /// An index or id is out of range. The device finds this, so it comes when a result is read or awaited.
  CLTALLY_INDEX_ERROR = 4,
  /// What was to be read does not exist, such as the maximum of no elements.
  CLTALLY_NO_VALUE = 5,
  CLTALLY_OUT_OF_HOST_MEMORY = 6,
  CLTALLY_OTHER_ERROR = 7,
  /// An integer total does not fit its default 64-bit type. It comes when CLTALLY_INDEX_ERROR would.
  CLTALLY_OVERFLOW_ERROR = 8
};

/// Describes this thread's latest failure, and is valid until its next. Never null.
const char* cltally_error_message(void);
/// If that failure was CLTALLY_INDEX_ERROR: the first position that holds a bad index, and that index.
/// Otherwise 0.
uint64_t cltally_error_position(void);
int64_t cltally_error_value(void);

/// Of the library in use, such as "0.1.0".
const char* cltally_version(void);

/// A struct that starts with `struct_size` may gain fields at its end. Set that to its sizeof, and leave 0 in
/// each field that should have its default. A null pointer to options means every default.
///
/// In C, `CLTALLY_OPTIONS(scan, .exclusive = 1)` points to such a cltally_scan_options.
#define CLTALLY_OPTIONS(name, ...) \
  (&(const cltally_##name##_options){.struct_size = sizeof(cltally_##name##_options), __VA_ARGS__})

/// Your events, for a call to wait for. They stay yours.
typedef struct cltally_wait_list {
  const cl_event* events;
  size_t count;
} cltally_wait_list;

#ifdef __cplusplus
}
#endif

#endif
