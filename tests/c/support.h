// Short ways to make arrays and to check results. What a test makes with them is released when it ends.
#ifndef CLTALLY_TESTS_C_SUPPORT_H
#define CLTALLY_TESTS_C_SUPPORT_H

#include <cltally/cltally.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

// It needs the headers above.
#include <cmocka.h>

extern cltally_queue* queue;

/// Places for a call to put its handle, and the latest such handles.
cltally_array** new_array(void);
cltally_future** new_future(void);
cltally_selection** new_selection(void);
cltally_array* array(void);
cltally_future* future(void);
cltally_selection* selection(void);
int release_all(void** state);

#define TEST(name) cmocka_unit_test_teardown(name, release_all)

void expect_status(cltally_status status, cltally_status expected, const char* words, const char* file,
                   int line);
#define OK(call) expect_status(call, CLTALLY_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define REFUSED(call, words) FAILS(call, CLTALLY_USAGE_ERROR, words)

cltally_array* upload(cltally_type type, const void* data, size_t bytes);
#define ELEMENTS(T, ...) (const T[]){__VA_ARGS__}, sizeof((const T[]){__VA_ARGS__})
#define INTS(...) upload(CLTALLY_INT32, ELEMENTS(int32_t, __VA_ARGS__))
#define LONGS(...) upload(CLTALLY_INT64, ELEMENTS(int64_t, __VA_ARGS__))
#define FLOATS(...) upload(CLTALLY_FLOAT, ELEMENTS(float, __VA_ARGS__))
#define DOUBLES(...) upload(CLTALLY_DOUBLE, ELEMENTS(double, __VA_ARGS__))

/// The type, the size and every bit.
void expect_elements(const cltally_array* actual, cltally_type type, const void* expected, size_t bytes,
                     const char* file, int line);
#define HOLDS(actual, type, T, ...) \
  expect_elements(actual, type, ELEMENTS(T, __VA_ARGS__), __FILE__, __LINE__)
#define HOLDS_INTS(actual, ...) HOLDS(actual, CLTALLY_INT32, int32_t, __VA_ARGS__)
#define HOLDS_LONGS(actual, ...) HOLDS(actual, CLTALLY_INT64, int64_t, __VA_ARGS__)
#define HOLDS_FLOATS(actual, ...) HOLDS(actual, CLTALLY_FLOAT, float, __VA_ARGS__)
#define HOLDS_DOUBLES(actual, ...) HOLDS(actual, CLTALLY_DOUBLE, double, __VA_ARGS__)

double part(const cltally_future* of, cltally_part which);
cltally_array* kept(const cltally_selection* from, size_t column);
uint64_t needed(const cltally_selection* from);

int run_accumulator_tests(void);
int run_bin_tests(void);
int run_boundary_tests(void);
int run_kernel_tests(void);
int run_order_tests(void);
int run_queue_tests(void);
int run_rearrange_tests(void);
int run_reduce_tests(void);
int run_segment_tests(void);

#endif
