// The k least keys of each row, in their order in the row. Those of a row that no team can hold lie in the k
// blocks whose own least keys come first, so two selections among far fewer keys find them.
#include "order/ranking.cl"
#include "platform/warp.cl"

DEFINE_WIDE_SHUFFLE(Key, shuffle_key_xor, shuffle_xor)

// Each block's least key, tagged with the block's number. `lanes` neighbours in a warp share a block.
KERNEL least_of_blocks(OPERAND_PARAMETERS, CANDIDATE_PARAMETERS, uint block, ulong blocks, uint lanes,
                       global Key* keys, global long* tags) {
  const Operands op = OPERANDS;
  const Candidates from = CANDIDATES;
  const ulong tasks = rows.count * blocks;
  const uint lane = local_id() & (lanes - 1);
  const ulong each = (tasks + group_count() - 1) / group_count();
  const ulong end = chunk_end(group_id(), each, tasks);
  for (ulong first = group_id() * each; first < end; first += GROUP / lanes) {
    // Neighbours take neighbouring memory.
    const ulong task = min(first + local_id() / lanes, end - 1);
    const ulong across = rows.inner != 1 ? rows.count : blocks;
    const ulong slow = rows.count == 1 ? 0 : task / across, fast = task - slow * across;
    const ulong r = rows.inner != 1 ? fast : slow, b = rows.inner != 1 ? slow : fast;
    const Row row = row_at(rows, r);
    const uint size = min(rows.length - b * block, (ulong)block);

    Key least = NO_KEY;
    uint any_present = 0;
    uint done = 0;
    if (has_packets(from, row) && block % PACKET == 0) {
      for (; done + lanes * ITEMS <= size; done += lanes * ITEMS) {
        UNROLLED for (uint p = 0; p < ROWS; ++p) {
          Key packet[PACKET];
          const uint present =
              load_packet(&op, from, row, b * block + done + (p * lanes + lane) * PACKET, packet);
          UNROLLED for (uint k = 0; k < PACKET; ++k) {
            least = min(least, has_bit(present, k) ? packet[k] : NO_KEY);
          }
          any_present |= present;
        }
      }
    }
    for (uint j = done + lane; j < size; j += lanes) {
      Key key;
      const bool present = load_candidate(&op, from, row, b * block + j, &key);
      least = min(least, present ? key : NO_KEY);
      any_present |= present;
    }
    for (uint mask = lanes / 2; mask > 0; mask /= 2) {
      least = min(least, shuffle_key_xor(least, mask));
      any_present |= shuffle_xor(any_present, mask);
    }
    if (lane != 0 || task != first + local_id() / lanes) continue;
    keys[r * blocks + b] = least;
    tags[r * blocks + b] = any_present != 0 ? (long)b : -1;
  }
}

// Copies the `k` blocks of each row that `chosen` names. A block's length is a power of two.
KERNEL gather_blocks(OPERAND_PARAMETERS, CANDIDATE_PARAMETERS, uint block, uint k, const global long* chosen,
                     global Key* keys, global long* tags) {
  const Operands op = OPERANDS;
  const Candidates from = CANDIDATES;
  const ulong total = rows.count * k * block;
  const ulong each = (total + group_count() - 1) / group_count();
  for (ulong i = group_id() * each + local_id(); i < chunk_end(group_id(), each, total); i += GROUP) {
    const ulong choice = i >> (31 - clz(block));
    const Row row = row_at(rows, choice / k);
    const ulong j = chosen[choice] * block + (i & (block - 1));
    Key key = NO_KEY;
    const bool present = chosen[choice] >= 0 && j < row.length && load_candidate(&op, from, row, j, &key);
    keys[i] = key;
    tags[i] = present ? tag_of(from, row, j) : -1;
  }
}
