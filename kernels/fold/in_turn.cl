// The serial engine as one launch, for NVIDIA: each work-item waits for the one before it. Limbs are mostly
// launched only to find that they are idle, and three such launches would cost a short call dearly.
#include "fold/serial.cl"
#include "platform/atomics.cl"

// Word c of `posted` gets `stamp`, in its upper half, once entry c of `carries` is there.
KERNEL fold_in_turn(FOLD_PARAMETERS, ulong chunk, global ChunkCarry* carries, global ulong* posted,
                    uint stamp) {
  const Operands op = OPERANDS;
  const Job job = JOB;
  if (job.idle) return;
  const uint c = group_id();
  const ulong end = chunk_end(c, chunk, n);
  const bool is_last = c + 1 == group_count();

  // Add up what the chunk leaves open.
  ulong tails = 0;
  Total total;
  start_total(&total);
  if (!is_last) {
    const Outline outline = outline_of(&op, &job, c * chunk, end);
    take_elements(&op, &job, &total, outline.open, end);
    tails = outline.tails;
  }

  // Wait for what precedes the chunk, and pass both on.
  if (c != 0) {
    while (load_published(posted + c) != upsample(stamp, 0u)) continue;
    device_fence();
    // Limbs commute.
    if (tails == 0) append_total(&total, &carries[c].open);
    tails += carries[c].tails;
  }
  if (!is_last) {
    save_total(&total, &carries[c + 1].open);
    carries[c + 1].tails = tails;
    device_fence();
    publish(posted + c + 1, upsample(stamp, 0u));
  }

  // Go through the chunk again, for its results.
  emit_chunk(&op, &job, c, chunk, carries);
}
