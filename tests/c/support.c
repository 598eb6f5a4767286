#include "support.h"

enum { most_handles = 128 };

cltally_queue* queue;
static cltally_array* arrays[most_handles];
static cltally_array* uploads[most_handles];
static cltally_future* futures[most_handles];
static cltally_selection* selections[most_handles];
static size_t array_count, upload_count, future_count, selection_count;

static size_t next(size_t* count) {
  assert_true(*count < most_handles);
  return (*count)++;
}

cltally_array** new_array(void) { return &arrays[next(&array_count)]; }
cltally_future** new_future(void) { return &futures[next(&future_count)]; }
cltally_selection** new_selection(void) { return &selections[next(&selection_count)]; }
cltally_array* array(void) { return arrays[array_count - 1]; }
cltally_future* future(void) { return futures[future_count - 1]; }
cltally_selection* selection(void) { return selections[selection_count - 1]; }

int release_all(void** state) {
  while (array_count > 0) cltally_array_release(arrays[--array_count]);
  while (upload_count > 0) cltally_array_release(uploads[--upload_count]);
  while (future_count > 0) cltally_future_release(futures[--future_count]);
  while (selection_count > 0) cltally_selection_release(selections[--selection_count]);
  return 0;
}

void expect_status(cltally_status status, cltally_status expected, const char* words, const char* file,
                   int line) {
  if (status == expected && strstr(cltally_error_message(), words) != NULL) return;
  print_error("status %d, \"%s\"; expected %d, \"%s\"\n", status, cltally_error_message(), expected, words);
  _fail(file, line);
}

// A call's arguments may be evaluated in any order, so what upload makes must not count as the latest.
cltally_array* upload(cltally_type type, const void* data, size_t bytes) {
  size_t size = 0;
  cltally_array* made = NULL;
  OK(cltally_type_size(type, &size));
  OK(cltally_array_copy(queue, type, data, bytes / size, &made));
  uploads[next(&upload_count)] = made;
  return made;
}

void expect_elements(const cltally_array* actual, cltally_type type, const void* expected, size_t bytes,
                     const char* file, int line) {
  unsigned char elements[1024];
  cltally_type actual_type = 0;
  uint64_t size = 0;
  size_t element_size = 0;
  expect_status(cltally_array_read(actual, elements, sizeof elements), CLTALLY_OK, "", file, line);
  OK(cltally_array_type(actual, &actual_type));
  OK(cltally_array_size(actual, &size));
  OK(cltally_type_size(type, &element_size));
  _assert_int_equal(actual_type, type, file, line);
  _assert_int_equal(size, bytes / element_size, file, line);
  _assert_memory_equal(elements, expected, bytes, file, line);
}

double part(const cltally_future* of, cltally_part which) {
  double value = 0;
  OK(cltally_future_part(of, which, CLTALLY_DOUBLE, &value));
  return value;
}

cltally_array* kept(const cltally_selection* from, size_t column) {
  OK(cltally_selection_kept(from, column, new_array()));
  return array();
}

uint64_t needed(const cltally_selection* from) {
  uint64_t count = 0;
  OK(cltally_selection_needed(from, &count));
  return count;
}
