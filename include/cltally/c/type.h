// Run-time descriptions of element types, and single values of them.
#ifndef CLTALLY_C_TYPE_H
#define CLTALLY_C_TYPE_H

#include "cltally/c/basics.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A scalar, an OpenCL vector or a struct of yours. Equal types compare equal, and none needs releasing.
typedef uint32_t cltally_type;
enum {
  CLTALLY_DEFAULT_TYPE = 0,
  CLTALLY_INT8 = 1,
  CLTALLY_UINT8 = 2,
  CLTALLY_INT16 = 3,
  CLTALLY_UINT16 = 4,
  CLTALLY_INT32 = 5,
  CLTALLY_UINT32 = 6,
  CLTALLY_INT64 = 7,
  CLTALLY_UINT64 = 8,
  CLTALLY_HALF = 9,
  CLTALLY_FLOAT = 10,
  CLTALLY_DOUBLE = 11,
  /// A byte that is true, and counts as 1, unless it is 0. There are no vectors of it.
  CLTALLY_BOOL = 12,
  /// The upper 16 bits of a float.
  CLTALLY_BFLOAT16 = 13
};

/// `CLTALLY_VECTOR(CLTALLY_FLOAT, 4)` is float4. There are 1, 2, 4, 8 or 16 lanes.
#define CLTALLY_VECTOR(scalar, lanes) ((cltally_type)(scalar) + 256U * ((cltally_type)(lanes)-1U))

/// A member of a struct, as the host lays it out.
typedef struct cltally_field {
  const char* name;
  cltally_type type;
  size_t offset;
  /// 0 unless the member is an array.
  size_t length;
} cltally_field;

/// `definition` is OpenCL C that declares the typedef `name`. `size` and `fields` describe the host's struct,
/// and a call fails with CLTALLY_COMPILE_ERROR if its device lays the struct out otherwise.
/// The type is good in this process only.
cltally_status cltally_type_struct(const char* name, const char* definition, size_t size,
                                   const cltally_field* fields, size_t field_count, cltally_type* type);
cltally_status cltally_type_size(cltally_type type, size_t* bytes);
/// The default type of a total: floats keep their type and integers widen to 64 bits.
cltally_status cltally_total_type(cltally_type terms, cltally_type* total);

/// One element in host memory, which is copied during the call. All zeros means that none is given.
typedef struct cltally_value {
  cltally_type type;
  const void* data;
} cltally_value;

#ifdef __cplusplus
}
#endif

#endif
