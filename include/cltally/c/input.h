// Expressions, and arrays that are computed as they are read, at no extra pass.
#ifndef CLTALLY_C_INPUT_H
#define CLTALLY_C_INPUT_H

#include "cltally/c/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A name that an expression may use. Give either a stored array, which becomes a `global const` pointer, or
/// a value.
typedef struct cltally_argument {
  const char* name;
  const cltally_array* array;
  cltally_value value;
} cltally_argument;

/// OpenCL C over the element `x`, its position `i`, its `id` if it was gathered, and the arguments.
typedef struct cltally_expression {
  const char* text;
  const cltally_argument* arguments;
  size_t argument_count;
  /// Any functions that the text calls, or null.
  const char* definitions;
} cltally_expression;

/// In C, points to an expression without arguments.
#define CLTALLY_EXPRESSION(text) (&(const cltally_expression){(text), NULL, 0, NULL})

typedef int cltally_out_of_range;
enum { CLTALLY_OUT_OF_RANGE_ERROR = 0, CLTALLY_OUT_OF_RANGE_DROP = 1 };

typedef struct cltally_gather_options {
  size_t struct_size;
  /// The id of the first value: 0 or 1.
  int base;
  /// A dropped element is absent: it keeps its position and takes no part in the result.
  cltally_out_of_range out_of_range;
} cltally_gather_options;

/// Element i is `values[ids[i] - base]`. The values are stored, and the ids are range-checked.
cltally_status cltally_gather(const cltally_array* values, const cltally_array* ids,
                              const cltally_gather_options* options, cltally_array** result);

/// Element i is the expression's value for element i of `input`.
cltally_status cltally_transform(const cltally_array* input, cltally_type type,
                                 const cltally_expression* expression, cltally_array** result);

/// Element i is the expression's value at position `i`. There is no `x`.
cltally_status cltally_generate(uint64_t size, cltally_type type, const cltally_expression* expression,
                                cltally_array** result);

typedef struct cltally_named_input {
  const char* name;
  const cltally_array* input;
} cltally_named_input;

/// Element i is the expression's value for element i of up to eight inputs of one size.
cltally_status cltally_zip(const cltally_named_input* inputs, size_t input_count, cltally_type type,
                           const cltally_expression* expression, cltally_array** result);

/// The elements for which `where` is false are absent.
cltally_status cltally_filter(const cltally_array* input, const cltally_expression* where,
                              cltally_array** result);

/// The same where `condition`, of booleans or integers, is 0 or absent.
cltally_status cltally_only_where(const cltally_array* input, const cltally_array* condition,
                                  cltally_array** result);

/// The same where an element is NaN.
cltally_status cltally_skip_nan(const cltally_array* input, cltally_array** result);

/// The elements from position `count[0]` on are absent. `count` stores one integer, and stays on the device.
cltally_status cltally_take(const cltally_array* input, const cltally_array* count, cltally_array** result);

/// Element (i, j, ...) lies at `first + i * strides[0] + j * strides[1] + ...`.
typedef struct cltally_layout {
  size_t rank;
  const uint64_t* shape;
  /// They count elements, and may be negative or 0. Null stands for C order.
  const int64_t* strides;
  uint64_t first;
} cltally_layout;

/// The elements of `input` that the layout picks, in C order and without a copy.
cltally_status cltally_view(const cltally_array* input, const cltally_layout* layout, cltally_array** result);

#ifdef __cplusplus
}
#endif

#endif
