#include "ops/order/ranking.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/support.hpp"
#include "ops/sort/sort.hpp"

namespace cltally::detail {
namespace {

/// See ranking.cl. Without keys they are the input's.
struct Candidates {
  Rows rows;
  Buffer keys{};
  Buffer tags{};
};

Buffer memory_of(const std::optional<AnyArray>& array) { return array ? Access::memory(*array) : nullptr; }

/// Of Entry in entry.cl.
std::uint64_t entry_size(const InputNode& terms) { return 2 * key_size(terms); }

class Ranking {
 public:
  Ranking(Call& call, Node terms, Rows rows, bool descending, Ranked ranked)
      : call_(call),
        tuning_(order_tuning(call)),
        terms_(std::move(terms)),
        rows_(rows),
        descending_(descending),
        ranked_(std::move(ranked)) {}

  void run() {
    const std::uint64_t k = ranked_.kept;
    const std::uint64_t short_row = max_short_row(call_, tuning_, *terms_);
    // A row's sort needs its absent elements to be at the end already.
    const bool has_gaps = terms_->leaves_out();
    const bool can_choose =
        k <= short_row && (rows_.length <= tuning_.capacity() || k <= tuning_.capacity() / 4);
    if (can_choose && (has_gaps || (k <= rows_.length / 2 && rows_.length >= tuning_.min_chosen_row))) {
      sort_short_rows(least({rows_}));
    } else if (rows_.length <= short_row && !has_gaps) {
      sort_short_rows({rows_});
    } else {
      sort_long_rows();
    }
  }

 private:
  template <class... Arguments>
  void launch_on(const Candidates& from, const Program& program, const char* kernel, std::uint64_t groups,
                 const Arguments&... extra) {
    call_.launch(program, kernel, groups, Words(from.rows.words()), descending_, from.keys, from.tags,
                 extra...);
  }

  Candidates new_candidates(std::uint64_t length) {
    const std::uint64_t size = rows_.count * length;
    return {{rows_.count, length},
            call_.scratch(size * key_size(*terms_)),
            call_.scratch(size * sizeof(std::int64_t))};
  }

  /// See short_top.cl and blocks.cl.
  Candidates least(
      const Candidates& from) {  // NOLINT(misc-no-recursion): each level at least halves the rows.
    const std::uint64_t length = from.rows.length;
    const auto k = static_cast<std::uint32_t>(ranked_.kept);
    if (length <= tuning_.capacity()) {
      const std::uint64_t team = team_for(tuning_, length);
      Program program = team_program(call_, tuning_, team, terms_).file("order/short_top.cl");
      if (call_.path() == Path::nvidia) program.define("KEYS_ARE_GIVEN", from.keys != nullptr);
      Candidates chosen = new_candidates(k);
      const std::uint64_t groups =
          groups_for(call_, tuning_.small, rows_.count, program.shape().group / team, length);
      launch_on(from, program, "short_top", groups, k, chosen.keys, chosen.tags);
      return chosen;
    }

    // This makes the two selections about equally long.
    const auto block = std::bit_floor(static_cast<std::uint32_t>(std::sqrt(static_cast<double>(length) / k)));
    Program program(shape_for(call_, tuning_.small, terms_->widest()));
    program.input("term", terms_).file("order/blocks.cl");
    const Shape& shape = program.shape();
    const bool shares_blocks = call_.path() == Path::nvidia && from.rows.inner == 1;
    const std::uint32_t lanes = shares_blocks ? std::clamp(block / shape.items(), 1U, 32U) : 1;

    const Candidates bests = new_candidates(divide_up(length, block));
    const std::uint64_t blocks = rows_.count * bests.rows.length;
    const std::uint64_t groups = call_.path() == Path::cpu
                                     ? groups_for(call_, tuning_.small, blocks, 1, block)
                                     : divide_up(blocks, shape.group / lanes);
    launch_on(from, program, "least_of_blocks", groups, block, bests.rows.length, lanes, bests.keys,
              bests.tags);
    const Buffer chosen = least(bests).tags;
    const Candidates gathered = new_candidates(std::uint64_t{k} * block);
    launch_on(from, program, "gather_blocks",
              groups_for(call_, tuning_.small, rows_.count * gathered.rows.length, shape.group), block, k,
              chosen, gathered.keys, gathered.tags);
    return least(gathered);
  }

  void sort_short_rows(const Candidates& from) {
    const bool is_cpu = call_.path() == Path::cpu;
    const std::uint64_t length = from.rows.length;
    Program program({.group = static_cast<unsigned>(tuning_.sort_rows.group)});
    program.input("term", terms_).file(is_cpu ? "order/cpu/sort_rows.cl" : "order/gpu/sort_rows.cl");
    const auto launch = [&](std::uint64_t groups, const auto&... extra) {
      launch_on(from, program, "sort_rows", groups, Words(rows_.words()), ranked_.kept,
                memory_of(ranked_.values), values_offset(), memory_of(ranked_.positions), extra...);
    };
    const std::uint64_t width = std::bit_ceil(std::max<std::uint64_t>(length, 4));
    if (is_cpu) {
      constexpr std::uint64_t lanes = 8;
      const bool in_lanes = rows_.count >= lanes && width <= tuning_.max_network;
      const std::uint64_t together = in_lanes ? lanes : 1;
      const std::uint64_t groups = groups_for(call_, tuning_.sort_rows, rows_.count, together, 8 * length);
      // No two cores share a line of their caches.
      const std::uint64_t room = round_up(in_lanes ? lanes * width : 2 * length, 16);
      launch(groups, static_cast<std::uint32_t>(in_lanes ? width : 0),
             round_up(divide_up(rows_.count, groups), together), room,
             call_.scratch(groups * room * entry_size(*terms_)));
      return;
    }
    const std::uint64_t entries = max_short_row(call_, tuning_, *terms_);
    program.define("ENTRIES", entries);
    const std::uint64_t batch = std::bit_floor(
        std::clamp<std::uint64_t>(rows_.count / group_limit(call_, tuning_.sort_rows), 1, entries / width));
    launch(divide_up(rows_.count, batch), static_cast<std::uint32_t>(std::countr_zero(width)),
           static_cast<std::uint32_t>(std::countr_zero(batch)));
  }

  /// Sorts all positions by their elements, and then by their rows.
  void sort_long_rows() {
    const std::uint64_t n = terms_->size;
    const bool has_gaps = terms_->may_have_absent();
    const Node keys = has_gaps ? make_node({.file = "order/operands/filled.cl",
                                            .type = terms_->type,
                                            .size = n,
                                            .parts = {{"source", terms_}}})
                               : terms_;
    Node order = node_of(*sort_in_scratch(call_, keys, positions_node(index_type(n), n), descending_).values);
    if (rows_.count > 1 || has_gaps) {
      Node numbers = row_node(order, rows_);
      if (has_gaps) {
        const Node sorted = gather_node(terms_, order, {.out_of_range = OutOfRange::drop});
        numbers = make_node({.file = "order/operands/absent_last.cl",
                             .type = index_type(2 * rows_.count),
                             .size = n,
                             .parts = {{"source", numbers}, {"partner", sorted}}});
      }
      order = node_of(
          *sort_in_scratch(call_, numbers, order, false, (has_gaps ? 2 : 1) * rows_.count - 1).values);
    }
    Program program({.group = static_cast<unsigned>(tuning_.small.group)});
    program.input("term", terms_).input("order", order).file("order/deliver_order.cl");
    const std::uint64_t size = rows_.count * ranked_.kept;
    const std::uint64_t groups = groups_for(call_, tuning_.small, size, program.shape().group);
    call_.launch(program, "deliver_order", groups, Words(rows_.words()), ranked_.kept,
                 memory_of(ranked_.values), values_offset(), memory_of(ranked_.positions),
                 divide_up(size, groups));
  }

  [[nodiscard]] std::uint64_t values_offset() const { return ranked_.values ? ranked_.values->offset() : 0; }

  Call& call_;
  OrderTuning tuning_;
  Node terms_;
  Rows rows_;
  bool descending_;
  Ranked ranked_;
};

}  // namespace

std::uint64_t max_short_row(const Call& call, const OrderTuning& tuning, const InputNode& terms) {
  if (call.path() == Path::cpu) return tuning.max_sorted_row;
  return std::min(tuning.max_sorted_row, std::bit_floor(call.tuning().local_bytes / entry_size(terms)));
}

void rank_rows(Call& call, const Node& terms, Rows rows, bool descending, const Ranked& ranked) {
  if (rows.count != 0 && ranked.kept != 0) Ranking(call, terms, rows, descending, ranked).run();
}

}  // namespace cltally::detail
