#include "ops/one_pass.hpp"

namespace cltally::detail {

bool is_in_place(const InputNode& input, const AnyArray& result) {
  if (const Node source = input.part("source")) return is_in_place(*source, result);
  if (!input.array) return false;
  const Location from = start_of(*input.array);
  const Location to = start_of(result);
  return from.root == to.root && from.start == to.start;
}

bool selects_in_one_pass(const Call& call) {
  return call.path() == Path::nvidia || (call.path() == Path::portable && call.tuning().select_passes == 1);
}

Buffer tile_state(Call& call, Program& program, std::uint64_t tiles, std::size_t carry_size) {
  constexpr std::uint64_t levels = 7;
  constexpr std::uint64_t header_bytes = 128;
  constexpr std::uint64_t banks = 2;
  const std::uint64_t entries = tiles + tiles / 31 + 32 * levels;
  Buffer state =
      call.scratch(header_bytes + banks * round_up(entries * carry_size * 2, 8), Contents::stamped);
  if (call.path() == Path::nvidia) return state;
  const Tuning& tuning = call.tuning();
  program.define("LOOK_BACK_WINDOW", tuning.look_back_window).define("PATIENCE", tuning.patience);
  program.define("SILENT_TILES", tuning.silent_tiles);
  return state;
}

}  // namespace cltally::detail
