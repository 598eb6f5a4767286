#include "stream/agreement.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>

namespace cltally {
namespace detail {
namespace {

/// An exception, as words that the other ranks add their zeros to. Making one cannot fail.
class Failure {
 public:
  void describe(const std::exception_ptr& thrown) noexcept {
    try {
      std::rethrow_exception(thrown);
    } catch (const IndexError& error) {
      set(Kind::index, error.what());
      words_[1] = error.position();
      words_[2] = static_cast<std::uint64_t>(error.value());
    } catch (const OverflowError& error) {
      set(Kind::overflow, error.what());
    } catch (const UsageError& error) {
      set(Kind::usage, error.what());
    } catch (const CompileError& error) {
      set(Kind::compile, error.what());
    } catch (const DeviceError& error) {
      set(Kind::device, error.what());
    } catch (const std::exception& error) {
      set(Kind::other, error.what());
    } catch (...) {
      set(Kind::other, "an unknown exception");
    }
  }

  std::span<std::uint64_t> words() { return words_; }

  [[noreturn]] void raise(std::int64_t rank) const {
    const std::string message =
        reinterpret_cast<const char*>(&words_[text_start]) + (" (on rank " + std::to_string(rank) + ")");
    switch (static_cast<Kind>(words_[0])) {
      case Kind::index:
        throw IndexError(message, words_[1], static_cast<std::int64_t>(words_[2]));
      case Kind::overflow:
        throw OverflowError(message);
      case Kind::usage:
        throw UsageError(message);
      case Kind::compile:
        throw CompileError(message);
      case Kind::device:
        throw DeviceError(message);
      case Kind::other:
        break;
    }
    throw Error(message);
  }

 private:
  enum class Kind : std::uint8_t { other, index, usage, compile, device, overflow };
  static constexpr std::size_t text_start = 3;

  void set(Kind kind, std::string_view text) {
    words_[0] = static_cast<std::uint64_t>(kind);
    std::size_t length = std::min(text.size(), 8 * (words_.size() - text_start) - 1);
    // A long message is cut between characters.
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80)
      --length;
    std::memcpy(&words_[text_start], text.data(), length);
  }

  std::array<std::uint64_t, 512> words_{};
};

}  // namespace

void require_same_job(const std::string& own, const std::string& other) {
  if (own != other) throw UsageError("other: it is " + other + ", not " + own);
}

void require_same_job(Ranks& ranks, const std::string& own) {
  // Raise this whenever the collectives, or the meaning of their words, change.
  constexpr std::uint64_t protocol = 1;
  const auto mark = static_cast<std::int64_t>(fingerprint(own) + protocol);
  std::array<std::int64_t, 2> ends = {mark, ~mark};
  ranks.least(ends);
  if (ends[0] != ~ends[1]) {
    throw UsageError("ranks: they differ in their job or their version of cltally; rank " +
                     std::to_string(ranks.rank()) + " has " + own);
  }
}

void require_chunk_type(Type given, Type expected, const char* argument) {
  if (given == expected) return;
  throw UsageError(std::string(argument) + ": it holds " + given.name() + ", but the accumulator takes " +
                   expected.name());
}

std::uint64_t sum_over_all(Ranks& ranks, std::uint64_t own) {
  ranks.sum({&own, 1});
  return own;
}

std::uint64_t sum_over_lower(Ranks& ranks, std::uint64_t own) {
  ranks.sum_before({&own, 1});
  return ranks.rank() == 0 ? 0 : own;
}

std::vector<std::vector<std::byte>> gathered(Ranks& ranks, const std::vector<std::byte>& own) {
  // The other ranks add zeros to each rank's length and words.
  const std::uint64_t length = 1 + own.size() / sizeof(std::uint64_t);
  const std::uint64_t first = sum_over_lower(ranks, length);
  const std::uint64_t total = sum_over_all(ranks, length);
  std::vector<std::uint64_t> words;
  together(ranks, [&] { words.resize(total); });
  words[first] = length;
  std::ranges::copy(own, std::as_writable_bytes(std::span(words).subspan(first + 1)).begin());
  in_blocks(std::span(words), [&](auto block) { ranks.sum(block); });
  std::vector<std::vector<std::byte>> all;
  for (std::uint64_t start = 0; start < total; start += words[start]) {
    const auto bytes = std::as_bytes(std::span(words).subspan(start + 1, words[start] - 1));
    all.emplace_back(bytes.begin(), bytes.end());
  }
  return all;
}

std::string shape_in_words(const std::vector<std::uint64_t>& shape) {
  std::string words;
  for (const std::uint64_t length : shape)
    words += (words.empty() ? " in the shape (" : ", ") + std::to_string(length);
  return words.empty() ? words : words + ")";
}

IndexError shifted(const IndexError& error, std::uint64_t offset) {
  const auto place = [](std::uint64_t position) { return " at position " + std::to_string(position) + " "; };
  const std::uint64_t position = error.position() + offset;
  const std::string old_place = place(error.position());
  std::string message = error.what();
  if (const std::size_t at = message.find(old_place); at != std::string::npos)
    message.replace(at, old_place.size(), place(position));
  return {message, position, error.value()};
}

}  // namespace detail

void together(Ranks& ranks, const std::function<void()>& work) {
  std::exception_ptr thrown;
  try {
    work();
  } catch (...) {
    thrown = std::current_exception();
  }
  std::int64_t failed = thrown ? ranks.rank() : INT64_MAX;
  ranks.least({&failed, 1});
  if (failed == INT64_MAX) return;

  detail::Failure failure;
  if (failed == ranks.rank()) failure.describe(thrown);
  ranks.sum(failure.words());
  if (failed == ranks.rank()) std::rethrow_exception(thrown);
  failure.raise(failed);
}

}  // namespace cltally
