// An atexit handler can read the latest failure, and can fail in turn.
#include <stdlib.h>
#include <string.h>

#include "cltally/cltally.h"

static char name[3000];

static void require(int holds) {
  if (!holds) _Exit(1);
}

static void fail_at_length(void) {
  const cltally_field field = {"x", CLTALLY_INT32, 0, 0};
  cltally_type type = CLTALLY_DEFAULT_TYPE;
  require(cltally_type_struct(name, "", 4, &field, 1, &type) == CLTALLY_USAGE_ERROR);
}

static void read_messages(void) {
  require(strncmp(cltally_error_message(), "name: \"--", 9) == 0);
  fail_at_length();
  require(strncmp(cltally_error_message(), "name: \"--", 9) == 0);
  require(cltally_queue_finish(NULL) == CLTALLY_USAGE_ERROR);
  require(strcmp(cltally_error_message(), "queue: it is null") == 0);
}

int main(void) {
  memset(name, '-', sizeof name - 1);
  require(atexit(read_messages) == 0);
  fail_at_length();
  require(strstr(cltally_error_message(), "is not a C identifier") != NULL);
  return 0;
}
