#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "support.h"

#define ON_DEVICE(values) (&(const cltally_chunk){.array = (values)})
#define HOST_FLOATS(...)                                                     \
  (&(const cltally_chunk){NULL, CLTALLY_FLOAT, (const float[]){__VA_ARGS__}, \
                          sizeof((float[]){__VA_ARGS__}) / sizeof(float)})

static void sums_merge_without_rounding(void** state) {
  cltally_accumulator* sum = NULL;
  cltally_accumulator* other = NULL;
  uint64_t size = 0;
  OK(cltally_sum_accumulator(queue, CLTALLY_FLOAT, CLTALLY_DEFAULT_TYPE, &sum));
  OK(cltally_sum_accumulator(queue, CLTALLY_FLOAT, CLTALLY_DEFAULT_TYPE, &other));
  OK(cltally_accumulator_add(sum, HOST_FLOATS(1e30F, 1), 1, NULL));
  OK(cltally_accumulator_add(other, ON_DEVICE(FLOATS(2, -1e30F, 4)), 1, NULL));
  OK(cltally_accumulator_merge(sum, other));
  OK(cltally_accumulator_size(sum, &size));
  OK(cltally_accumulator_result(sum, new_future()));
  OK(cltally_future_wait(future()));
  assert_true(size == 5 && part(future(), CLTALLY_PART_VALUE) == 7);

  REFUSED(cltally_accumulator_add(sum, HOST_FLOATS(1), 1, HOST_FLOATS(1)), "weights");
  REFUSED(cltally_accumulator_add(sum, NULL, 0, NULL), "value_count");
  REFUSED(cltally_accumulator_bins(sum, new_array()), "accumulator");
  REFUSED(cltally_accumulator_scan(sum, FLOATS(1), NULL, new_array()), "accumulator");
  cltally_accumulator_release(sum);
  cltally_accumulator_release(other);
}

static void statistics_go_on_from_their_saved_bytes(void** state) {
  const uint64_t bins = 2;
  const cltally_reduction wanted = CLTALLY_VARIANCE;
  cltally_accumulator* first = NULL;
  cltally_accumulator* loaded = NULL;
  cltally_accumulator* copy = NULL;
  unsigned char saved[512];
  size_t size = 0;
  OK(cltally_statistics_accumulator(queue, CLTALLY_FLOAT, &bins, 1, &wanted, 1, &first));
  OK(cltally_accumulator_scatter(first, ON_DEVICE(INTS(0, 1, 0)), HOST_FLOATS(1, 7, 3), NULL));
  REFUSED(cltally_accumulator_save(first, saved, 8, &size), "bytes");
  OK(cltally_accumulator_save(first, saved, sizeof saved, &size));
  REFUSED(cltally_accumulator_load(queue, saved, size - 1, &loaded), "damaged");
  OK(cltally_accumulator_load(queue, saved, size, &loaded));
  OK(cltally_accumulator_copy(loaded, &copy));
  OK(cltally_accumulator_add_segments(copy, FLOATS(8, 9),
                                      &(cltally_segments){CLTALLY_EACH_ROW, NULL, 2, 1, NULL, 0, NULL, 0}));
  OK(cltally_accumulator_statistic(copy, CLTALLY_VARIANCE, CLTALLY_OPTIONS(moment, .ddof = 1), new_array()));
  HOLDS_FLOATS(array(), 13, 2);
  OK(cltally_accumulator_statistic(loaded, CLTALLY_COUNT, NULL, new_array()));
  HOLDS_LONGS(array(), 2, 1);
  cltally_accumulator_release(first);
  cltally_accumulator_release(loaded);
  cltally_accumulator_release(copy);
}

static void groups_and_the_top_go_on_from_chunk_to_chunk(void** state) {
  const uint64_t shape = 2;
  const cltally_chunk pair[] = {{.array = INTS(70, -5, 70)}, {.array = FLOATS(1, 7, 3)}};
  cltally_accumulator* groups = NULL;
  cltally_accumulator* top = NULL;
  cltally_array* positions = NULL;
  OK(cltally_group_accumulator(queue, CLTALLY_INT32, CLTALLY_FLOAT, NULL, 0, &groups));
  OK(cltally_accumulator_add(groups, pair, 2, NULL));
  OK(cltally_accumulator_keys(groups, new_array()));
  HOLDS_INTS(array(), -5, 70);
  OK(cltally_accumulator_statistic(groups, CLTALLY_SUM, NULL, new_array()));
  HOLDS_FLOATS(array(), 7, 4);
  OK(cltally_top_accumulator(queue, CLTALLY_FLOAT, 2, NULL, 0, 0, &top));
  OK(cltally_accumulator_add(top, pair + 1, 1, NULL));
  OK(cltally_accumulator_add_along(top, FLOATS(0, 5), &shape, 1, 0));
  OK(cltally_accumulator_top(top, new_array(), &positions));
  HOLDS_LONGS(positions, 1, 4);
  cltally_array_release(positions);
  cltally_accumulator_release(groups);
  cltally_accumulator_release(top);
}

static void moments_leave_out_what_is_missing(void** state) {
  cltally_moment_arrays found;
  OK(cltally_skip_nan(FLOATS(1, NAN, 5, 100), new_array()));
  const cltally_array* numbers = array();
  const cltally_array* wanted = INTS(1, 1, 1, 0);
  OK(cltally_only_where(numbers, wanted, new_array()));
  OK(cltally_count(queue, array(), NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == 2);
  OK(cltally_deviation(queue, array(), NULL, new_future()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == 2);
  OK(cltally_moments(queue, array(), NULL, NULL, &found));
  HOLDS_FLOATS(found.mean, 3);
  HOLDS_FLOATS(found.variance, 4);
  cltally_array_release(found.count);
  cltally_array_release(found.mean);
  cltally_array_release(found.variance);
  cltally_array_release(found.deviation);
}

static void an_extremes_position_counts_from_the_first_chunk(void** state) {
  cltally_accumulator* highest = NULL;
  float value = 0;
  REFUSED(cltally_extreme_accumulator(queue, CLTALLY_FLOAT, CLTALLY_SUM, &highest), "sought");
  OK(cltally_extreme_accumulator(queue, CLTALLY_FLOAT, CLTALLY_ARGMAX, &highest));
  OK(cltally_accumulator_result(highest, new_future()));
  FAILS(cltally_future_get(future(), CLTALLY_FLOAT, &value), CLTALLY_NO_VALUE, "no elements");
  OK(cltally_accumulator_add(highest, HOST_FLOATS(1, 2), 1, NULL));
  OK(cltally_accumulator_add(highest, HOST_FLOATS(0, 5, 5), 1, NULL));
  OK(cltally_accumulator_result(highest, new_future()));
  assert_true(part(future(), CLTALLY_PART_VALUE) == 5 && part(future(), CLTALLY_PART_POSITION) == 3);
  cltally_accumulator_release(highest);
}

static void a_bad_chunk_leaves_the_bins_unchanged(void** state) {
  cltally_accumulator* bins = NULL;
  OK(cltally_bincount_accumulator(
      queue, 2, CLTALLY_OPTIONS(bincount_accumulator, .weights = CLTALLY_FLOAT, .base = 1), &bins));
  OK(cltally_accumulator_add(bins, ON_DEVICE(INTS(1, 2)), 1, HOST_FLOATS(1e30F, 2)));
  FAILS(cltally_accumulator_add(bins, ON_DEVICE(INTS(1, 3)), 1, HOST_FLOATS(8, 8)), CLTALLY_INDEX_ERROR, "");
  assert_true(cltally_error_position() == 3 && cltally_error_value() == 3);
  OK(cltally_accumulator_add(bins, ON_DEVICE(INTS(1, 1)), 1, HOST_FLOATS(1, -1e30F)));
  OK(cltally_accumulator_bins(bins, new_array()));
  HOLDS_FLOATS(array(), 1, 2);
  REFUSED(cltally_accumulator_result(bins, new_future()), "accumulator");
  cltally_accumulator_release(bins);
}

static void a_histogram_takes_a_chunk_for_each_axis(void** state) {
  cltally_edges* edges = NULL;
  cltally_accumulator* grid = NULL;
  OK(cltally_edges_even(2, 0, 2, &edges));
  OK(cltally_histogram_accumulator(queue, (cltally_edges* const[]){edges, edges}, 2, NULL, &grid));
  cltally_edges_release(edges);
  const cltally_chunk axes[] = {*HOST_FLOATS(0, 1, 1), {.array = FLOATS(1, 0, 0)}};
  OK(cltally_accumulator_add(grid, axes, 2, NULL));
  OK(cltally_accumulator_add(grid, axes, 2, NULL));
  OK(cltally_accumulator_bins(grid, new_array()));
  HOLDS_LONGS(array(), 0, 2, 4, 0);
  cltally_accumulator_release(grid);
}

static void a_scan_carries_on(void** state) {
  const float ten = 10;
  float prefixes[2] = {0, 0};
  cltally_accumulator* scan = NULL;
  OK(cltally_scan_accumulator(
      queue, CLTALLY_FLOAT,
      CLTALLY_OPTIONS(scan_accumulator, .exclusive = 1, .initial = {CLTALLY_FLOAT, &ten}), &scan));
  OK(cltally_accumulator_scan(scan, FLOATS(1, 1e30F), NULL, new_array()));
  HOLDS_FLOATS(array(), 10, 11);
  REFUSED(cltally_accumulator_scan_host(scan, HOST_FLOATS(1, 2, 3), prefixes, sizeof prefixes), "bytes");
  OK(cltally_accumulator_scan_host(scan, HOST_FLOATS(-1e30F, 2), prefixes, sizeof prefixes));
  assert_true(prefixes[0] == 1e30F && prefixes[1] == 11);
  const cltally_array* last = FLOATS(4, 8);
  OK(cltally_accumulator_scan(scan, last, last, new_array()));
  HOLDS_FLOATS(last, 13, 17);
  REFUSED(cltally_accumulator_merge(scan, scan), "other");
  cltally_accumulator_release(scan);
}

// Two threads stand for two processes.
static pthread_barrier_t meeting;
static const uint64_t* offered[2];

typedef struct {
  int rank;
  const cltally_array* values;
  cltally_accumulator* sum;
  cltally_array** prefixes;
  cltally_status status;
} Process;

typedef enum { add_both, take_least, take_earlier } Collective;

static int exchange(uint64_t* words, size_t count, const Process* process, Collective collective) {
  uint64_t* mine = memcpy(malloc(count * sizeof *words), words, count * sizeof *words);
  offered[process->rank] = mine;
  pthread_barrier_wait(&meeting);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t theirs = offered[1 - process->rank][i];
    if (collective == add_both) words[i] += theirs;
    if (collective == take_earlier || (collective == take_least && (int64_t)theirs < (int64_t)words[i])) {
      words[i] = theirs;
    }
  }
  pthread_barrier_wait(&meeting);
  free(mine);
  return 0;
}

static int sum(uint64_t* words, size_t count, void* process) {
  return exchange(words, count, process, add_both);
}
static int least(int64_t* words, size_t count, void* process) {
  return exchange((uint64_t*)words, count, process, take_least);
}
static int sum_before(uint64_t* words, size_t count, void* process) {
  return exchange(words, count, process, take_earlier);
}

static void* work_together(void* context) {
  Process* process = context;
  const cltally_ranks ranks = {process->rank, process, sum, least, sum_before};
  process->status = cltally_accumulator_all_reduce(process->sum, &ranks);
  process->status |= cltally_scan_over_ranks(&ranks, queue, process->values, NULL, process->prefixes);
  return NULL;
}

static void ranks_work_through_your_collectives(void** state) {
  Process processes[] = {{0, FLOATS(1, 1e30F), NULL, new_array(), 0},
                         {1, FLOATS(-1e30F, 2), NULL, new_array(), 0}};
  pthread_t threads[2];
  assert_int_equal(pthread_barrier_init(&meeting, NULL, 2), 0);
  for (int i = 0; i < 2; ++i) {
    OK(cltally_sum_accumulator(queue, CLTALLY_FLOAT, CLTALLY_DEFAULT_TYPE, &processes[i].sum));
    OK(cltally_accumulator_add(processes[i].sum, ON_DEVICE(processes[i].values), 1, NULL));
  }
  for (int i = 0; i < 2; ++i)
    assert_int_equal(pthread_create(&threads[i], NULL, work_together, &processes[i]), 0);
  for (int i = 0; i < 2; ++i) assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < 2; ++i) {
    assert_int_equal(processes[i].status, CLTALLY_OK);
    OK(cltally_accumulator_result(processes[i].sum, new_future()));
    assert_true(part(future(), CLTALLY_PART_VALUE) == 3);
    cltally_accumulator_release(processes[i].sum);
  }
  HOLDS_FLOATS(*processes[1].prefixes, 1, 3);
  pthread_barrier_destroy(&meeting);
}

int run_accumulator_tests(void) {
  const struct CMUnitTest tests[] = {
      TEST(sums_merge_without_rounding),
      TEST(statistics_go_on_from_their_saved_bytes),
      TEST(groups_and_the_top_go_on_from_chunk_to_chunk),
      TEST(moments_leave_out_what_is_missing),
      TEST(an_extremes_position_counts_from_the_first_chunk),
      TEST(a_bad_chunk_leaves_the_bins_unchanged),
      TEST(a_histogram_takes_a_chunk_for_each_axis),
      TEST(a_scan_carries_on),
      TEST(ranks_work_through_your_collectives),
  };
  return cmocka_run_group_tests_name("accumulator", tests, NULL, NULL);
}
