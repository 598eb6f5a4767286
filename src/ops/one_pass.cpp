#include "ops/one_pass.hpp"

namespace cltally::detail {
namespace {

/// The most that a tag of kernels/blocks/fall_back.cl holds.
constexpr std::uint32_t last_portable_stamp = (1U << 15U) - 1;

}  // namespace

bool is_in_place(const InputNode& input, const AnyArray& result) {
  if (const Node source = input.part("source")) return is_in_place(*source, result);
  if (!input.array) return false;
  const Location from = start_of(*input.array);
  const Location to = start_of(result);
  return from.root == to.root && from.start == to.start;
}

bool scans_in_one_pass(const Call& call, const InputNode& terms, const AnyArray& result) {
  if (call.path() != Path::portable) return call.path() == Path::nvidia;
  return call.tuning().scan_passes == 1 && !is_in_place(terms, result);
}

bool selects_in_one_pass(const Call& call) {
  return call.path() == Path::nvidia || (call.path() == Path::portable && call.tuning().select_passes == 1);
}

Buffer carry_board(Call& call, Program& program, std::uint64_t tiles, std::size_t carry_size) {
  Buffer board = look_back_board(call, tiles, carry_size);
  if (call.path() == Path::nvidia) return board;
  const Tuning& tuning = call.tuning();
  program.define("LOOK_BACK_WINDOW", tuning.look_back_window).define("PATIENCE", tuning.patience);
  program.define("SILENT_TILES", tuning.silent_tiles);
  if (board->uses() == last_portable_stamp) board->retire();
  return board;
}

}  // namespace cltally::detail
