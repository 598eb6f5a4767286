// The first half of the strategy in grouping.hpp: from indices or offsets to tasks.
#include "ops/bins/grouping.hpp"

#include <algorithm>
#include <vector>

#include "core/support.hpp"
#include "ops/bins/claims.hpp"

namespace cltally::detail {
namespace {

/// See rows/tasks.cl. Its RowTask, its LongBin and the head of its LongBins are each four words.
const Type record_type = {Scalar::u32, 4};
using Record = std::array<std::uint32_t, 4>;
constexpr std::uint32_t is_long = 1U << 31U;

Shape grouping_shape(const Call& call, std::uint64_t n, bool is_alone) {
  KernelTuning kernel = call.tuning().bins.grouping;
  // Tiles must be many enough to fill the device.
  if (!is_alone && n < kernel.group * kernel.rows * call.facts().device.compute_units) kernel.rows = 1;
  return shape_for(call, kernel, call.tuning().packet_bytes,
                   {.per_work_item = group_scan_bytes(call), .per_item = 8});
}

}  // namespace

bool can_group(std::uint64_t entries, std::uint64_t bins) {
  return entries <= INT32_MAX && bins <= INT32_MAX;
}

Grouping group_by_bin(Call& call, const ScatterAdd& job, RowSplit split, Lifetime lifetime) {
  const std::uint64_t n = job.index->size;
  const bool has_claims = lifetime == Lifetime::call && job.add && is_sparse(job, 2);
  const auto slots = static_cast<std::uint32_t>(has_claims ? n : job.range.count);
  const auto max_long_bins =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(n / (split.piece_length + 1), slots));
  const auto max_pieces =
      static_cast<std::uint32_t>(max_long_bins == 0 ? 0 : n / split.piece_length + max_long_bins);
  const auto new_array = [&](Type type, std::uint64_t size) {
    return lifetime == Lifetime::kept ? call.new_result(type, size) : call.scratch_array(type, size);
  };
  const AnyArray positions = new_array(Scalar::u32, n);
  Grouping grouping = {split,
                       node_of(positions),
                       new_array(record_type, std::uint64_t{max_pieces} + slots),
                       new_array(record_type, 1 + max_long_bins),
                       max_pieces,
                       max_long_bins};
  const Buffer& order = Access::memory(positions);
  const Buffer& tasks = Access::memory(grouping.tasks);
  const Buffer& long_bins = Access::memory(grouping.long_bins);
  const Claims claims = has_claims ? claims_for(call, n) : Claims{};
  const Buffer counts = call.scratch(4 * (std::uint64_t{slots} + 5), Contents::zeros);
  const Buffer ranks = call.scratch(8 * n);

  const bool in_stages = call.path() == Path::nvidia &&
                         std::max<std::uint64_t>(n, slots / 4) <= call.tuning().bins.max_staged_grouping;
  const bool in_one_launch =
      in_stages || std::max<std::uint64_t>(n, slots) <= call.tuning().bins.max_lone_grouping;
  Program program = index_program(job, grouping_shape(call, n, in_one_launch && call.path() != Path::nvidia));
  program.define({{"SPARSE", has_claims}, {"IN_ONE_LAUNCH", in_one_launch}}).file("bins/rows/group.cl");
  const std::uint64_t tile = program.shape().tile();
  const std::uint64_t tiles = std::max<std::uint64_t>(divide_up(n, tile), 1);
  if (in_one_launch) {
    call.launch(program, "group_rows", call.path() == Path::nvidia ? 2 * tiles + divide_up(slots, tile) : 1,
                n, job.range.count, job.range.base, slots, split.piece_length, max_pieces, claims.words,
                claims.bits, counts, ranks, tasks, long_bins, order, job.given_sizes(),
                call.report(job.fault_kind()));
    return grouping;
  }
  call.launch(program, "rank_rows", tiles, n, job.range.count, job.range.base, claims.words, claims.bits,
              counts, ranks);
  call.launch(program, "make_rooms", divide_up(slots, tile), job.range.base, slots, split.piece_length,
              max_pieces, claims.words, claims.bits, counts, tasks, long_bins);
  call.launch(program, "place_rows", tiles, n, split.piece_length, max_pieces, counts, ranks, tasks,
              long_bins, order, job.given_sizes(), call.report(job.fault_kind()));
  return grouping;
}

Grouping grouping_of(const Queue& queue, std::span<const std::uint32_t> offsets,
                     std::span<const BlockStart> starts, RowSplit split) {
  auto next = starts.begin();
  std::vector<Record> pieces;
  std::vector<Record> tasks;
  std::vector<Record> long_bins(1);
  for (std::uint32_t bin = 0; bin + 1 < offsets.size(); ++bin) {
    const std::uint32_t end = offsets[bin + 1];
    const std::uint32_t count = end - offsets[bin];
    const auto number = static_cast<std::uint32_t>(long_bins.size() - 1);
    tasks.push_back({offsets[bin], count > split.piece_length ? is_long | number : count, bin, 0});
    if (count <= split.piece_length) continue;
    long_bins.push_back({bin, 0, count, static_cast<std::uint32_t>(pieces.size())});
    std::uint32_t block = 0;
    for (std::uint32_t first = offsets[bin]; first < end; first += pieces.back()[1]) {
      for (; next != starts.end() && next->entry <= first; ++next)
        block = next->entry >= offsets[bin] ? next->block : 0;
      const std::uint32_t length = std::min(end, next != starts.end() ? next->entry : end) - first;
      pieces.push_back({first, std::min(length, split.piece_length), number, block});
    }
  }
  std::ranges::stable_sort(pieces, {}, [](const Record& piece) { return piece[3]; });
  for (Record& piece : pieces) piece[3] = 0;
  const Record head = {static_cast<std::uint32_t>(long_bins.size() - 1),
                       static_cast<std::uint32_t>(pieces.size())};
  long_bins[0] = head;
  tasks.insert(tasks.begin(), pieces.begin(), pieces.end());
  return {split,
          positions_node(Scalar::u64, offsets.back()),
          AnyArray::copy(queue, record_type, tasks.data(), tasks.size()),
          AnyArray::copy(queue, record_type, long_bins.data(), long_bins.size()),
          head[1],
          head[0]};
}

}  // namespace cltally::detail
