#include <cltally/cltally.h>
#include <stdio.h>

int main(void) {
  const int32_t host_index[] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
  const float host_weights[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  float host_totals[5];
  cltally_queue* queue = NULL;
  cltally_array* index = NULL;
  cltally_array* weights = NULL;
  cltally_array* totals = NULL;
  const int failed = cltally_queue_create(NULL, &queue) ||
                     cltally_array_copy(queue, CLTALLY_INT32, host_index, 10, &index) ||
                     cltally_array_copy(queue, CLTALLY_FLOAT, host_weights, 10, &weights) ||
                     cltally_bincount(queue, index, weights, CLTALLY_OPTIONS(bincount, .bins = 5), &totals) ||
                     cltally_array_read(totals, host_totals, sizeof host_totals);
  if (failed) fprintf(stderr, "%s\n", cltally_error_message());
  for (int bin = 0; bin < 5 && !failed; ++bin) printf("%g\n", host_totals[bin]);
  cltally_array_release(totals);
  cltally_array_release(weights);
  cltally_array_release(index);
  cltally_queue_release(queue);
  return failed;
}
