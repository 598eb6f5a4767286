// What accumulators check and count when they are merged, here or across ranks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "cltally/error.hpp"
#include "cltally/ranks.hpp"
#include "core/support.hpp"

namespace cltally::detail {

/// A job is described in words, such as "a sum of float into double". These throw UsageError if jobs differ.
void require_same_job(const std::string& own, const std::string& other);
void require_same_job(Ranks& ranks, const std::string& own);

/// For a job: " in the shape (2, 3)", or nothing if there are no axes.
std::string shape_in_words(const std::vector<std::uint64_t>& shape);

/// Throws UsageError, naming the argument, unless a chunk has the type that its accumulator was made for.
void require_chunk_type(Type given, Type expected, const char* argument);

std::uint64_t sum_over_all(Ranks& ranks, std::uint64_t own);
std::uint64_t sum_over_lower(Ranks& ranks, std::uint64_t own);

/// Runs a collective on as many words at a time as the interface of Ranks promises. MPI counts in an int, and
/// some of its builds count bytes so too.
template <class Word, class Collective>
void in_blocks(std::span<Word> words, const Collective& collective) {
  constexpr std::size_t most = std::size_t{1} << 24U;
  for (std::size_t first = 0; first < words.size(); first += most) {
    collective(words.subspan(first, std::min(most, words.size() - first)));
  }
}

/// Collective: every rank's bytes, in rank order. Each has a multiple of 8.
std::vector<std::vector<std::byte>> gathered(Ranks& ranks, const std::vector<std::byte>& own);

/// Collective, for accumulators whose totals do not line up across ranks.
template <class Accumulator>
void merge_saved(Ranks& ranks, const Queue& queue, Accumulator& own) {
  std::vector<std::byte> saved;
  together(ranks, [&] { saved = own.save(); });
  const auto all = gathered(ranks, saved);
  std::optional<Accumulator> whole;
  together(ranks, [&] {
    for (const std::vector<std::byte>& part : all) {
      const Accumulator later = Accumulator::load(queue, part);
      whole ? whole->merge(later) : void(whole.emplace(later));
    }
  });
  own = whole.value_or(own);
}

/// The same error for an input that starts `offset` elements earlier.
IndexError shifted(const IndexError& error, std::uint64_t offset);

/// Runs `work` on a part that starts at position `first` of its input.
template <class Work>
auto from_position(std::uint64_t first, const Work& work) {
  try {
    return work();
  } catch (const IndexError& error) {
    throw shifted(error, first);
  }
}

}  // namespace cltally::detail
