// Each group adds one task into local bins. If it has the bucket to itself, it rounds them into the output.
// A bucket that groups share goes by way of the global bins, and a later launch.
#include "bins/take_bin.cl"
#include "bins/gpu/add_to_local_bins.cl"
#include "bins/gpu/bucket_runs.cl"

// Adds the `end` packets of the runs in `space`.
INLINE void add_packets(const Operands* op, const LocalBins* bins, const local RunSpace* space,
                        uint first_tile, uint end, uint first_index, GlobalBins* sums) {
  RunPacket packets[ROWS];
  UNROLLED for (uint row = 0; row < ROWS; ++row) {
    packets[row] = find_packet(space, first_tile, row * GROUP + local_id(), end);
  }
  for (uint number = local_id(); number < end; number += ROWS * GROUP) {
    uint own[ITEMS];
    term_t x[ITEMS];
    uint wanted = 0;
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      load_run_packet(op, packets[row], first_index, own + row * PACKET, x + row * PACKET);
      wanted |= packets[row].wanted << row * PACKET;
    }
    UNROLLED for (uint row = 0; row < ROWS; ++row) {
      packets[row] = find_packet(space, first_tile, number + (ROWS + row) * GROUP, end);
      prefetch_packet(op, packets[row]);
    }
    UNROLLED for (uint k = 0; k < ITEMS; ++k) own[k] = has_bit(wanted, k) ? own[k] : spare_slot(k);
    add_items(bins, own, x, sums);
  }
}

#if RESULT_IS_FLOAT
#include "exact/fixed_point.cl"

// A short cut for a sum of up to 125 bits whose unit has place `base`. False if it does not apply.
INLINE bool round_quickly(Fixed sum, uint base, result_t existing, result_t* total) {
  if (MEAN || !can_round(base, base + 65)) return false;
  if (result_unsigned(existing) != 0) {
    const uint shift = result_place(existing) - base;
    if (shift > 125 - RESULT_DIGITS || result_nonfinite(existing) != 0) return false;
    sum = add_fixed(sum, shifted(result_significand(existing), shift));
  }
  *total = round_fixed(sum, base);
  return true;
}

// For a slot that holds all of its bin's terms.
INLINE result_t slot_value(const LocalBins* bins, uint slot, result_t existing, ulong count, Output output) {
  const uint base = bins->bands.base;
  const ulong low = integer_in(bins->space, slot);
  const long high = WORDS == 3 ? word_of(bins->space, slot, WORDS - 1) : (long)low >> 63;
  result_t total;
  if (round_quickly((Fixed){low, high}, base, existing, &total)) return total;
  long digits[WORDS + 1];
  read_slot(bins->space, slot, base, digits);
  const Digits added = digits_of_result(existing);
  LimbRange range = {base / 32, base / 32 + WORDS + 1};
  include_digits(&range, added);
  Rounder rounder = start_rounding();
  for (uint limb = range.first; limb < range.end; ++limb) {
    long value = digit_in(added, limb);
    UNROLLED for (uint d = 0; d <= WORDS; ++d) value += limb == base / 32 + d ? digits[d] : 0;
    feed(&rounder, limb, value);
  }
  return bin_value(rounder, range.end, result_nonfinite(existing), count);
}
#else
INLINE result_t slot_value(const LocalBins* bins, uint slot, result_t existing, ulong count, Output output) {
  const long sum = integer_in(bins->space, slot);
  return integer_result(add_totals(INTEGER_TOTAL(sum), INTEGER_TOTAL(existing)), output.overflow);
}
#endif

// This round's part of the result.
typedef struct {
  uint first_cell;
  uint cells;
  uint buckets;
  uint task_count;
  // The groups that run the tasks.
  uint adders;
} Round;

// Where a bucket starts in the global bins. If those have no room for every bucket, then `groups` LOOP over
// the tasks, each with room of its own, and the shared buckets come after these.
INLINE uint first_global_bin(uint bucket, uint shared, uint groups) {
  return BUCKET * (!LOOPS ? bucket : (shared != 0 ? groups + shared - 1 : group_id()));
}

// A bit for each of a work-item's TURNS slots from `first` on that is a bin.
INLINE uint turns_from(const LocalBins* bins, uint first) {
  return UINT_MAX >> (TURNS - min((bins->count - first + GROUP - 1) / GROUP, (uint)TURNS));
}

#if ROUNDS_IN_DOUBLES && WORDS == 2 && !MEAN
// With few terms to a bin, rounding is most of the work, and a double holds their sum.
// Returns the turns that are left.
INLINE uint write_small_sums(const Operands* op, const LocalBins* bins, uint first, uint first_cell, uint turns,
                             Output output) {
  const double unit = as_double((ulong)(bins->bands.base + 1023 - UNIT_PLACE) << 52);
  uint left = 0;
  ROLLED for (uint turn = 0; turn < TURNS && turns >> turn != 0; turn += 4) {
    global result_t* cell = result_at(op, first_cell + first + turn * GROUP);
    const uint wanted = turns >> turn;
    result_t existing[4];
    UNROLLED for (uint k = 0; k < 4; ++k) existing[k] = output.adds && has_bit(wanted, k) ? cell[k * GROUP] : 0;
    UNROLLED for (uint k = 0; k < 4; ++k) {
      const long sum = integer_in(bins->space, has_bit(wanted, k) ? first + (turn + k) * GROUP : 0);
      const float total = sum_to_odd(sum * unit, as_float(existing[k]));
      const bool is_ordinary = abs(sum) >> 53 == 0 && fabs(total) > 0;
      const bool writes = has_bit(wanted, k) && (sum != 0 || !output.adds);
      if (writes && (is_ordinary || sum == 0)) cell[k * GROUP] = as_uint(total);
      left |= (uint)(writes && !is_ordinary && sum != 0) << (turn + k);
    }
  }
  return left;
}
#endif

INLINE void write_bucket(const Operands* op, const LocalBins* bins, uint first_cell, const GlobalBins* sums,
                         Output output) {
  for (uint first = local_id(); first < bins->count; first += TURNS * GROUP) {
    const uint spills = *spills_of(bins->space, first);
    uint left = turns_from(bins, first);
#if ROUNDS_IN_DOUBLES && WORDS == 2 && !MEAN
    if (!output.is_left_alone) {
      left = (left & spills) | write_small_sums(op, bins, first, first_cell, left & ~spills, output);
    }
#endif
    for (; left != 0; left &= left - 1) {
      const uint slot = first + lowest_bit(left) * GROUP, cell = first_cell + slot;
      if (UNLIKELY(has_bit(spills, lowest_bit(left)))) {
        finish_bin(op, sums, bins->first + slot, cell, bins->space->status, output);
      } else if (!output.adds || (integer_in(bins->space, slot) | word_of(bins->space, slot, WORDS - 1)) != 0) {
        const result_t existing = existing_at(op, output, cell);
        write_total(op, output, cell, existing, slot_value(bins, slot, existing, count_at(op, cell), output));
      }
    }
  }
}

INLINE void run_task(const Operands* op, ulong n, uint base, Round part, uint number,
                     const global ushort* table, const global Tasks* tasks, GlobalBins sums,
                     global SharedStatus* shared, Output output, bool is_idle, local BinSpace* space,
                     local RunSpace* runs) {
  const global Task* list = tasks->list;
  // The extra tasks are long, so they go first.
  const uint most_extra = part.task_count - part.buckets;
  const bool is_extra = number < most_extra;
  const bool idle = is_idle || (is_extra && number >= tasks->extra_count);
  RETURN_IF_IDLE(idle);
  Task task = list[idle ? 0 : (is_extra ? part.buckets + number : number - most_extra)];
  if (idle) task.end_tile = 0;

  const uint first_cell = part.first_cell + task.bucket * BUCKET;
  const uint tiles = (n + SORTED_TILE - 1) / SORTED_TILE;
  ushort2 entries = own_run(table, tiles, task, task.first_tile);
  term_t sample[ITEMS];
  if (EXACT) term_load_tile(op, (ulong)task.first_tile * SORTED_TILE, n, sample);
  const uint own_count = idle ? 0 : min(part.cells - task.bucket * BUCKET, (uint)BUCKET);
  const uint step = PREFETCH_BYTES / sizeof(result_t);
  for (uint slot = local_id() * step; output.adds && slot < own_count; slot += GROUP * step)
    prefetch_line(result_at(op, first_cell + slot));
  const LocalBins bins =
      open_bins(space, first_global_bin(task.bucket, task.shared, part.adders), own_count, sample);

  uint first_tile = task.first_tile;
  do {
    const uint packets = number_packets(entries, runs);
    entries = own_run(table, tiles, task, first_tile + GROUP);
    add_packets(op, &bins, runs, first_tile, packets, base + first_cell, &sums);
    first_tile += GROUP;
  } while (first_tile < task.end_tile);
  local_barrier();
  for (uint first = local_id(); first < bins.count; first += TURNS * GROUP) {
    uint left = turns_from(&bins, first) & (task.shared != 0 ? UINT_MAX : *spills_of(space, first));
    for (; left != 0; left &= left - 1) {
      const uint slot = first + lowest_bit(left) * GROUP;
      empty_slot(&bins, slot, &sums, bins.first + slot);
    }
  }
  share_status(&sums, &space->status);
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);

  if (task.shared != 0) {
    report_status(&sums, &space->status, &shared->status);
  } else {
    write_bucket(op, &bins, first_cell, &sums, output);
  }
}

// The groups share out pieces of the shared buckets.
INLINE void finish_shared_buckets(const Operands* op, Round part, const global Tasks* tasks, GlobalBins sums,
                                  global SharedStatus* shared, Readers readers, local Status* taken,
                                  Output output) {
  const Status status = take_status(shared, readers, taken);
  const uint pieces = (BUCKET + GROUP - 1) / GROUP;
  for (uint piece = readers.number; piece < tasks->shared_count * pieces; piece += readers.count) {
    const uint bucket = tasks->shared_buckets[piece / pieces];
    const uint own = piece % pieces * GROUP + local_id();
    const uint cell = bucket * BUCKET + own;
    if (own >= BUCKET || cell >= part.cells) continue;
    finish_bin(op, &sums, first_global_bin(bucket, piece / pieces + 1, part.adders) + own,
               part.first_cell + cell, status, output);
  }
}

#define BUCKET_PARAMETERS                                                                                   \
  uint first_cell, uint cells, uint task_count, uint adders, const global Tasks* tasks, global long* words, \
      ulong stride, global SharedStatus* shared, uint add, global Fault* overflow, const global Fault* fault
#define ROUND {first_cell, cells, (cells + BUCKET - 1) / BUCKET, task_count, adders}

KERNEL add_buckets(OPERAND_PARAMETERS, BUCKET_PARAMETERS, ulong n, uint base, const global ushort* table,
                   const global uint* is_done) {
  const Operands op = OPERANDS;
  local BinSpace space;
  local RunSpace runs;
  const bool is_idle = has_been_done(is_done);
  RETURN_IF_IDLE(is_idle);
  const Round part = ROUND;
  const Output output = checked_output(add, overflow, fault);
  uint number = group_id();
  if (!IN_ONE_LAUNCH || is_writer(adders)) {
    do {
      run_task(&op, n, base, part, number, table, tasks, open_global_bins(words, stride), shared, output,
               is_idle, &space, &runs);
      if (LOOPS) barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    } while (LOOPS && (number += adders) < task_count);
  }
#if IN_ONE_LAUNCH
  const Readers readers = end_first_stage(shared, adders);
  RETURN_IF_IDLE(readers.count == 0);
  finish_shared_buckets(&op, part, tasks, open_global_bins(words, stride), shared, readers, &space.status,
                        output);
#endif
}

#if !IN_ONE_LAUNCH
KERNEL finish_buckets(OPERAND_PARAMETERS, BUCKET_PARAMETERS) {
  const Operands op = OPERANDS;
  local Status taken;
  const Round part = ROUND;
  finish_shared_buckets(&op, part, tasks, open_global_bins(words, stride), shared, all_groups(), &taken,
                        checked_output(add, overflow, fault));
}
#endif
