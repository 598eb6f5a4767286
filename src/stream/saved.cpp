// Accumulators as bytes. docs/architecture.md describes the format. Whatever has been saved must go on
// loading, so a change to it, or to the meaning of the planes, needs a new version and a migration.
#include <algorithm>
#include <cstring>

#include "core/layout.hpp"
#include "core/support.hpp"
#include "core/types.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

using List = std::vector<std::uint64_t>;

/// "cltally" and a 1, to tell it from text.
constexpr std::uint64_t magic = 0x01796c6c61746c63;
constexpr std::uint64_t version = 1;
constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::array kind_names = {"a sum's",  "an extreme's",      "a bincount's",   "a histogram's",
                                   "a scan's", "one of statistics", "one of the top", "one of groups"};

[[noreturn]] void refuse(const std::string& reason) { throw UsageError("saved: " + reason); }

void require_intact(bool holds) {
  if (!holds) refuse("the accumulator is damaged");
}

std::uint64_t checksum(std::span<const std::byte> bytes) {
  return fingerprint({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

class Writer {
 public:
  explicit Writer(const SavedAccumulator& what)
      : words_{magic, version, static_cast<std::uint64_t>(what.kind)} {
    add_type(what.terms);
    add_type(what.type);
    add_list(what.shape);
    add({what.edges.size()});
    for (const Edges& edges : what.edges) {
      add_type(edges.type());
      add({edges.bins() + 1});
      for (std::uint64_t k = 0; k <= edges.bins(); ++k) add_value(edges.at(k));
    }
  }

  void add(const List& words) { words_.insert(words_.end(), words.begin(), words.end()); }

  void add_list(const List& words) {
    add({words.size()});
    add(words);
  }

  void add_value(const Value& value) {
    List words(divide_up(value.type().size(), word_bytes));
    std::memcpy(words.data(), value.data(), value.type().size());
    add(words);
  }

  void add_planes(const Planes& planes) {
    add({planes.limbs.first, planes.limbs.end});
    add_list(planes.words ? to_host(planes) : List{});
  }

  std::vector<std::byte> finish() {
    add({checksum(std::as_bytes(std::span(words_)))});
    const auto bytes = std::as_bytes(std::span(words_));
    return {bytes.begin(), bytes.end()};
  }

 private:
  void add_type(const std::optional<Type>& type) {
    add({type ? type->lanes() : 0, type ? static_cast<std::uint64_t>(type->scalar()) : 0,
         type && type->is_boolean() ? 1U : 0U});
  }

  List words_;
};

class Reader {
 public:
  explicit Reader(std::span<const std::byte> saved) : rest_(saved) {
    if (saved.size() < 2 * word_bytes || next() != magic) refuse("it is not a saved accumulator");
    if (const std::uint64_t found = next(); found != version) {
      refuse("it has version " + std::to_string(found) + " of the format, and this release reads version " +
             std::to_string(version));
    }
    std::uint64_t sum = 0;
    std::memcpy(&sum, saved.last(word_bytes).data(), word_bytes);
    if (rest_.size() < word_bytes || sum != checksum(saved.first(saved.size() - word_bytes))) {
      refuse("the accumulator is damaged or cut short: its checksum is wrong");
    }
    rest_ = rest_.first(rest_.size() - word_bytes);
    what.kind = static_cast<AccumulatorKind>(below(kind_names.size()));
    what.terms = next_type();
    what.type = next_type();
    what.shape = next_list();
    for (std::uint64_t axes = below(4); axes != 0; --axes) what.edges.push_back(next_edges());
  }

  Reader(std::span<const std::byte> saved, AccumulatorKind kind) : Reader(saved) {
    const auto name = [](AccumulatorKind each) {
      return std::string(kind_names.at(static_cast<std::size_t>(each)));
    };
    if (what.kind != kind) refuse("the accumulator is " + name(what.kind) + ", not " + name(kind));
  }

  std::uint64_t next() { return next_words(1)[0]; }

  std::uint64_t below(std::uint64_t limit) {
    const std::uint64_t word = next();
    require_intact(word < limit);
    return word;
  }

  bool next_flag() { return below(2) != 0; }
  List next_list() { return next_words(next()); }
  Value next_value(Type type) { return {type, next_words(divide_up(type.size(), word_bytes)).data()}; }

  /// Into planes of zeros that have the saved accumulator's cells, and no limbs beyond `allowed`.
  void fill(Planes& planes, LimbSpan allowed) {
    const LimbSpan limbs = {static_cast<std::uint32_t>(below(UINT32_MAX)),
                            static_cast<std::uint32_t>(below(UINT32_MAX))};
    require_intact(limbs == LimbSpan{} || (limbs.first < limbs.end && limbs.with(allowed) == allowed));
    require_intact(planes.limbs == LimbSpan{} || planes.limbs == limbs);
    const bool had_no_limbs = planes.limbs == LimbSpan{};
    planes.limbs = limbs;
    const List words = next_list();
    require_intact(words.empty() ? !had_no_limbs || limbs.size() == 0 || planes.cells == 0
                                 : words.size() == planes.word_count());
    if (!words.empty()) planes = from_host(planes.queue, planes, words);
  }

  void finish() const { require_intact(rest_.empty()); }

  SavedAccumulator what{};

 private:
  List next_words(std::uint64_t count) {
    require_intact(count <= rest_.size() / word_bytes);
    List words(count);
    std::ranges::copy(rest_.first(count * word_bytes), reinterpret_cast<std::byte*>(words.data()));
    rest_ = rest_.subspan(count * word_bytes);
    return words;
  }

  std::optional<Type> next_type() {
    const auto lanes = static_cast<unsigned>(below(17));
    const auto scalar = static_cast<Scalar>(below(static_cast<std::uint64_t>(Scalar::bf16) + 1));
    if (next_flag()) return Type::boolean();
    return lanes != 0 ? std::optional(Type(scalar, lanes)) : std::nullopt;
  }

  Edges next_edges() {
    const Type type = next_type().value_or(Scalar::f64);
    require_intact(type.lanes() == 1);
    const List words = next_list();
    std::vector<std::byte> bytes(words.size() * type.size());
    for (std::size_t k = 0; k < words.size(); ++k)
      std::memcpy(&bytes[k * type.size()], &words[k], type.size());
    return Edges::of(type, bytes.data(), words.size());
  }

  std::span<const std::byte> rest_;
};

Type required(const std::optional<Type>& type) {
  require_intact(type.has_value());
  return type.value_or(Scalar::u8);
}

/// The type as the accumulator's constructor is to be given it.
std::optional<Type> read_named_type(Reader& from) { return from.next_flag() ? from.what.type : std::nullopt; }

void write_totals(Writer& to, const TotalsState& totals) {
  to.add({totals.size});
  to.add_planes(totals.planes);
}

void read_totals(Reader& from, TotalsState& totals, Type terms) {
  require_intact(from.what.type == totals.type);
  totals.size = from.next();
  from.fill(totals.planes, totals.planes.is_exact ? all_limbs(terms.scalar()) : LimbSpan{});
  from.finish();
}

std::vector<std::byte> save_bins(const BinsState& state) {
  const BincountAccumulatorOptions& options = state.options;
  SavedAccumulator what = {AccumulatorKind::histogram, options.weights, state.totals.type, {}, state.edges};
  for (const Edges& edges : state.edges) what.shape.push_back(edges.bins());
  if (state.edges.empty())
    what = {AccumulatorKind::bincount, options.weights, state.totals.type, {state.bins}};
  what.shape.push_back(options.columns);
  Writer to(what);
  to.add({options.type ? 1U : 0U, static_cast<std::uint64_t>(options.base),
          options.out_of_range == OutOfRange::drop ? 1U : 0U});
  write_totals(to, state.totals);
  return to.finish();
}

BincountAccumulatorOptions read_bin_options(Reader& from) {
  require_intact(from.what.shape.size() == 1 + std::max<std::size_t>(from.what.edges.size(), 1));
  BincountAccumulatorOptions options = {from.what.terms, from.what.shape.back()};
  options.type = read_named_type(from);
  options.base = from.next_flag() ? 1 : 0;
  options.out_of_range = from.next_flag() ? OutOfRange::drop : OutOfRange::error;
  return options;
}

void write_statistics(Writer& to, const StatisticsState& state) {
  to.add({state.has_squares ? 1U : 0U, state.extremes[0] ? 1U : 0U, state.extremes[1] ? 1U : 0U, state.size});
  to.add_planes(state.sums);
  to.add_planes(state.squares);
  for (const auto& best : state.extremes) to.add_list(best.value_or(List{}));
}

StatisticsState read_statistics(Reader& from, const Queue& queue, const List& shape) {
  std::vector<Reduction> wanted;
  for (const Reduction statistic : {Reduction::variance, Reduction::min, Reduction::max}) {
    if (from.next_flag()) wanted.push_back(statistic);
  }
  StatisticsState state(queue, required(from.what.terms), shape, wanted);
  state.size = from.below(std::uint64_t{1} << 48U);
  from.fill(state.sums, all_limbs(state.terms));
  state.squares.limbs = state.has_squares ? state.sums.limbs.of_squares() : LimbSpan{};
  from.fill(state.squares, state.squares.limbs);
  require_intact(state.sums.words.has_value() == state.squares.words.has_value());
  for (auto& best : state.extremes) {
    List bits = from.next_list();
    require_intact(bits.size() == (best && state.sums.words ? state.sums.cells : 0));
    if (best) best = std::move(bits);
  }
  from.finish();
  return state;
}

}  // namespace
}  // namespace detail

using namespace detail;

SavedAccumulator describe_saved(std::span<const std::byte> saved) { return Reader(saved).what; }

std::vector<std::byte> SumAccumulator::save() const {
  Writer to({AccumulatorKind::sum, state_->terms, state_->totals.type});
  to.add({state_->wraps ? 1U : 0U});
  write_totals(to, state_->totals);
  return to.finish();
}

SumAccumulator SumAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::sum);
  SumAccumulator sum(queue, required(from.what.terms), read_named_type(from));
  read_totals(from, sum.state_->totals, sum.state_->terms);
  return sum;
}

std::vector<std::byte> ScanAccumulator::save() const {
  const SumState& carry = state_->carry;
  Writer to({AccumulatorKind::scan, carry.terms, carry.totals.type});
  to.add({state_->exclusive ? 1U : 0U});
  to.add_value(state_->initial);
  to.add({carry.wraps ? 1U : 0U});
  write_totals(to, carry.totals);
  return to.finish();
}

ScanAccumulator ScanAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::scan);
  ScanAccumulator scan(queue, required(from.what.terms),
                       {from.next_flag(), from.next_value(required(from.what.type)), read_named_type(from)});
  read_totals(from, scan.state_->carry.totals, scan.state_->carry.terms);
  return scan;
}

std::vector<std::byte> ExtremeAccumulator::save() const {
  Writer to({AccumulatorKind::extreme, state_->type, state_->type});
  const auto& best = state_->best;
  to.add({static_cast<std::uint64_t>(state_->sought), state_->size, best ? 1U : 0U});
  if (!best) return to.finish();
  to.add({best->position, best->id ? 1U : 0U, best->id.value_or(0)});
  to.add_value(best->value);
  return to.finish();
}

ExtremeAccumulator ExtremeAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::extreme);
  ExtremeAccumulator extreme(queue, required(from.what.terms), static_cast<Extreme>(from.below(4)));
  ExtremeState& state = *extreme.state_;
  state.size = from.next();
  if (from.next_flag()) {
    const std::uint64_t position = from.below(state.size);
    const bool has_id = from.next_flag();
    const std::uint64_t id = from.next();
    state.best =
        Extremum<Value>{position, has_id ? std::optional(id) : std::nullopt, from.next_value(state.type)};
  }
  from.finish();
  return extreme;
}

std::vector<std::byte> BincountAccumulator::save() const { return save_bins(*state_); }
std::vector<std::byte> HistogramAccumulator::save() const { return save_bins(*state_); }

BincountAccumulator BincountAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::bincount);
  const BincountAccumulatorOptions options = read_bin_options(from);
  BincountAccumulator bincount(queue, from.what.shape[0], options);
  read_totals(from, bincount.state_->totals, options.weights.value_or(Scalar::u8));
  return bincount;
}

HistogramAccumulator HistogramAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::histogram);
  const BincountAccumulatorOptions options = read_bin_options(from);
  HistogramAccumulator histogram(queue, from.what.edges, {options.weights, options.columns, options.type});
  read_totals(from, histogram.state_->totals, options.weights.value_or(Scalar::u8));
  return histogram;
}

std::vector<std::byte> StatisticsAccumulator::save() const {
  Writer to({AccumulatorKind::statistics, state_->terms, std::nullopt, state_->shape});
  write_statistics(to, *state_);
  return to.finish();
}

StatisticsAccumulator StatisticsAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::statistics);
  StatisticsAccumulator statistics(queue, Scalar::u8);
  *statistics.state_ = read_statistics(from, queue, from.what.shape);
  return statistics;
}

std::vector<std::byte> GroupAccumulator::save() const {
  Writer to({AccumulatorKind::groups, state_->statistics.terms, state_->key_type});
  to.add_list(state_->keys);
  write_statistics(to, state_->statistics);
  return to.finish();
}

GroupAccumulator GroupAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::groups);
  GroupAccumulator groups(queue, required(from.what.type), required(from.what.terms));
  groups.state_->keys = from.next_list();
  groups.state_->statistics = read_statistics(from, queue, {groups.state_->keys.size()});
  return groups;
}

std::vector<std::byte> TopAccumulator::save() const {
  SavedAccumulator what = {AccumulatorKind::top, state_->type, state_->type, state_->shape};
  what.shape.push_back(state_->k);
  Writer to(what);
  to.add({state_->lowest ? 1U : 0U, state_->size});
  to.add_list(state_->values);
  to.add_list(state_->positions);
  return to.finish();
}

TopAccumulator TopAccumulator::load(const Queue& queue, std::span<const std::byte> saved) {
  Reader from(saved, AccumulatorKind::top);
  const List& shape = from.what.shape;
  require_intact(!shape.empty());
  TopAccumulator top(queue, required(from.what.terms), shape.back(), {shape.begin(), shape.end() - 1},
                     from.next_flag());
  TopState& state = *top.state_;
  state.size = from.next();
  state.values = from.next_list();
  state.positions = from.next_list();
  require_intact(state.positions.size() == state.values.size() &&
                 (state.values.empty() || state.values.size() == element_count(shape, "saved")));
  from.finish();
  return top;
}

}  // namespace cltally
