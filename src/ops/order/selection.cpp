#include "ops/order/selection.hpp"

#include <algorithm>
#include <bit>

#include "core/layout.hpp"
#include "core/support.hpp"
#include "ops/order/by_bin.hpp"

namespace cltally::detail {
namespace {

/// Query in quantile.cl.
using Query = std::array<std::uint64_t, 6>;
/// Of Search in long_quantiles.cl.
constexpr std::uint64_t search_size = 88;

Query query_of(Rows rows, const Quantiles& sought, std::size_t number) {
  const auto q = std::bit_cast<std::uint64_t>(sought.q[number] + 0.0);
  return {rows.count, rows.length, rows.inner, q, sought.empty, number * rows.count};
}

Program with_segments(Program program, const Node& offsets, const Quantiles& sought, const char* file) {
  if (offsets) program.input("cut", offsets);
  program.output("result", {sought.result}).define("BY_OFFSETS", offsets != nullptr).file(file);
  return program;
}

/// See long_quantiles.cl.
class RadixSelection {
 public:
  RadixSelection(Call& call, const OrderTuning& tuning, const Node& terms, Rows rows, const Node& offsets,
                 const Quantiles& sought)
      : program_(with_segments(team_program(call, tuning, tuning.teams.back(), terms), offsets, sought,
                               "order/long_quantiles.cl")),
        rounds_(divide_up(8 * terms->type.size(), tuning.digit_bits)),
        searches_(offsets ? std::min(rows.count, terms->size / (tuning.capacity() + 1)) : rows.count) {
    program_.define("DIGIT_BITS", tuning.digit_bits);
    const std::uint64_t tile = program_.shape().tile();
    chunk_ = std::max(split(call, terms->size, tile, group_limit(call, tuning.search)).length,
                      round_up(tuning.capacity(), tile));
    chunks_ = offsets ? terms->size / chunk_ + searches_ : searches_ * divide_up(rows.length, chunk_);
    states_ = call.scratch(searches_ * search_size);
    owners_ = call.scratch(chunks_ * sizeof(std::uint32_t));
    bins_ = call.scratch(searches_ * sizeof(std::uint64_t) << tuning.digit_bits, Contents::zeros);
    ends_ = call.scratch(2 * chunks_ * key_size(*terms));
    gathered_ = call.scratch(searches_ * tuning.capacity() * key_size(*terms));
  }

  /// `listed` and `chunk_count` are null for rows.
  void run(Call& call, Words query, const Buffer& fault, const Buffer& listed,
           const Buffer& chunk_count) const {
    call.launch(program_, "start_searches", searches_, query, fault, listed, chunk_, chunk_count, states_,
                owners_);
    for (std::uint64_t round = 0; round < rounds_; ++round) {
      call.launch(program_, "count_keys", chunks_, chunk_, chunk_count, states_, owners_, bins_, ends_);
      call.launch(program_, "narrow_searches", searches_, query, listed, round == 0, states_, bins_, ends_);
    }
    call.launch(program_, "gather_keys", chunks_, chunk_, chunk_count, states_, owners_, gathered_, ends_);
    call.launch(program_, "finish_searches", searches_, query, listed, states_, gathered_, ends_);
  }

 private:
  Program program_;
  std::uint64_t rounds_;
  std::uint64_t searches_;
  std::uint64_t chunk_ = 0;
  std::uint64_t chunks_ = 0;
  Buffer states_;
  Buffer owners_;
  Buffer bins_;
  Buffer ends_;
  Buffer gathered_;
};

/// Teams of one size. See short_quantiles.cl.
struct Tier {
  Program program;
  std::uint64_t groups;
  /// The list of the segments that they cannot hold.
  Buffer longer;
};

Tier tier_of(Call& call, const OrderTuning& tuning, std::uint64_t team, const Node& terms,
             std::uint64_t tasks, const Node& offsets, const Quantiles& sought) {
  Program program =
      with_segments(team_program(call, tuning, team, terms), offsets, sought, "order/short_quantiles.cl");
  const std::uint64_t groups =
      groups_for(call, tuning.small, tasks, program.shape().group / team, terms->size / tasks);
  const std::uint64_t most = std::min(tasks, terms->size / (team * tuning.keys + 1));
  return {std::move(program), groups, offsets ? call.scratch((1 + most) * sizeof(std::uint64_t)) : nullptr};
}

void select_in_rows(Call& call, const OrderTuning& tuning, const Node& terms, Rows rows,
                    const Quantiles& sought) {
  const Buffer none;
  if (rows.length > tuning.capacity()) {
    const RadixSelection selection(call, tuning, terms, rows, nullptr, sought);
    for (std::size_t k = 0; k < sought.q.size(); ++k)
      selection.run(call, query_of(rows, sought, k), none, none, none);
    return;
  }
  const Tier tier = tier_of(call, tuning, team_for(tuning, rows.length), terms, rows.count, nullptr, sought);
  for (std::size_t k = 0; k < sought.q.size(); ++k) {
    call.launch(tier.program, "short_quantiles", tier.groups, Words(query_of(rows, sought, k)), none, none,
                none);
  }
}

/// Only the device knows the lengths. The first teams suit the average, and each tier passes on what is
/// longer.
void select_between_offsets(Call& call, const OrderTuning& tuning, const Node& terms, Rows rows,
                            const Node& offsets, const Quantiles& sought) {
  const std::uint64_t n = terms->size;
  std::vector<Tier> tiers;
  std::uint64_t held = 0;
  const std::uint64_t first = team_for(tuning, std::min(n, n / rows.count * 5 / 4));
  for (const std::uint64_t team : {first, tuning.teams[tuning.teams.size() / 2], tuning.teams.back()}) {
    if (!tiers.empty() && (team * tuning.keys <= held || n <= held)) continue;
    const std::uint64_t tasks = tiers.empty() ? rows.count : std::min(rows.count, n / (held + 1));
    tiers.push_back(tier_of(call, tuning, team, terms, tasks, offsets, sought));
    held = team * tuning.keys;
  }
  std::optional<RadixSelection> selection;
  if (n > held) selection.emplace(call, tuning, terms, rows, offsets, sought);
  const Buffer chunk_count = call.scratch(sizeof(std::uint32_t));
  const Buffer fault = call.fault();

  for (std::size_t k = 0; k < sought.q.size(); ++k) {
    const Query query = query_of(rows, sought, k);
    call.launch(tiers.front().program, "clear_lists", 1, tiers.front().longer, tiers[tiers.size() / 2].longer,
                tiers.back().longer, chunk_count);
    Buffer listed;
    for (const Tier& tier : tiers) {
      call.launch(tier.program, "short_quantiles", tier.groups, Words(query), fault, listed, tier.longer);
      listed = tier.longer;
    }
    if (selection) selection->run(call, query, fault, listed, chunk_count);
  }
}

Node present_part(const AnyArray& array, const Sorted& sorted) {
  return node_of(take(array, sorted.present));
}

}  // namespace

void find_quantiles(Call& call, const Node& terms, Rows rows, const Node& offsets, const Quantiles& sought) {
  if (sought.result.empty()) return;
  const OrderTuning tuning = order_tuning(call);
  const std::uint64_t n = terms->size;
  if (sought.q.size() > tuning.max_selections && n != 0) {
    const Node segments = offsets ? make_node({.file = "order/operands/segment_of.cl",
                                               .type = index_type(rows.count),
                                               .size = n,
                                               .parts = {{"cut", offsets}},
                                               .arguments = {{"count", Value(rows.count)}}})
                                  : row_node(positions_node(index_type(n), n), rows);
    find_quantiles_by_bin(call, terms, segments, {rows.count, 0}, sought);
  } else if (offsets) {
    select_between_offsets(call, tuning, terms, rows, offsets, sought);
  } else {
    select_in_rows(call, tuning, rows.count == 1 ? in_memory_order(terms) : terms, rows, sought);
  }
}

void find_quantiles_by_bin(Call& call, const Node& terms, const Node& index, IndexRange range,
                           const Quantiles& sought) {
  if (sought.result.empty()) return;
  const OrderTuning tuning = order_tuning(call);
  Node values = terms;
  Node bins = bin_node(terms, index, range);
  const bool sorts_values = sought.q.size() > tuning.max_selections;
  if (sorts_values) {
    const Node binned = make_node({.file = "operands/present_with.cl",
                                   .type = terms->type,
                                   .size = terms->size,
                                   .parts = {{"source", terms}, {"partner", bins}}});
    const Sorted by_value = sort_in_scratch(call, binned, bins);
    values = node_of(by_value.keys);
    bins = present_part(*by_value.values, by_value);
  }
  const Sorted by_bin = sort_in_scratch(call, bins, values, false, range.count - 1);

  const AnyArray offsets = offsets_of(call, by_bin, range.count);
  const Rows rows = {range.count, 0};
  if (!sorts_values) {
    select_between_offsets(call, tuning, node_of(*by_bin.values), rows, node_of(offsets), sought);
    return;
  }
  const Shape plain = {.group = static_cast<unsigned>(tuning.small.group)};
  const std::uint64_t groups = groups_for(call, tuning.small, range.count, plain.group, 16);
  const Program program = with_segments(Program(plain).input("term", node_of(*by_bin.values)),
                                        node_of(offsets), sought, "order/sorted_quantiles.cl");
  for (std::size_t k = 0; k < sought.q.size(); ++k) {
    call.launch(program, "sorted_quantiles", groups, Words(query_of(rows, sought, k)));
  }
}

}  // namespace cltally::detail
