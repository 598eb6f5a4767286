// Crossing between C and C++: exceptions, pointers that may be null, and structs that may grow.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cltally/c/basics.h"
#include "cltally/error.hpp"

namespace cltally::detail::c_api {

/// Becomes CLTALLY_NO_VALUE.
class NoValue : public Error {
 public:
  using Error::Error;
};

/// Keeps the exception that is being handled as this thread's latest failure.
cltally_status record_failure() noexcept;

[[noreturn]] void refuse(const char* argument, const std::string& reason);

template <class Body>
cltally_status guarded(const Body& body) noexcept {
  try {
    body();
    return CLTALLY_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class T>
T& required(T* pointer, const char* argument) {
  if (pointer == nullptr) refuse(argument, "it is null");
  return *pointer;
}

template <class T>
std::span<const T> list_of(const T* first, std::size_t count, const char* argument) {
  if (count != 0) required(first, argument);
  return {first, count};
}

template <class T>
std::vector<T> vector_of(const T* first, std::size_t count, const char* argument) {
  const std::span<const T> list = list_of(first, count, argument);
  return {list.begin(), list.end()};
}

inline std::string text_of(const char* text, const char* argument) { return &required(text, argument); }
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

/// The choice that a C constant stands for, where `first` stands for the first.
template <class T>
T one_of(int constant, const char* argument, std::initializer_list<T> choices, int first = 0) {
  if (constant < first || static_cast<std::size_t>(constant - first) >= choices.size()) {
    refuse(argument, std::to_string(constant) + " is not among its choices");
  }
  return choices.begin()[constant - first];
}

inline void require_success(int returned, const char* callback) {
  if (returned != 0) throw Error(callback + (": your function returned " + std::to_string(returned)));
}

/// Stores what `ask` returns.
template <class T, class Ask>
cltally_status answer(T* destination, const char* argument, const Ask& ask) noexcept {
  return guarded([&] {
    T& place = required(destination, argument);
    place = ask();
  });
}

/// Gives a new handle around what `make` returns, or null.
template <class Handle, class Make>
cltally_status give(Handle** handle, const char* argument, const Make& make) {
  if (handle != nullptr) *handle = nullptr;
  return answer(handle, argument, [&] { return new Handle{make()}; });
}

/// The same for the two members of what `make` returns: both or neither.
template <class First, class Second, class Make>
cltally_status give_both(First** first, const char* first_argument, Second** second,
                         const char* second_argument, const Make& make) {
  if (second != nullptr) *second = nullptr;
  if (first != nullptr) *first = nullptr;
  return guarded([&] {
    required(first, first_argument);
    required(second, second_argument);
    if (static_cast<void*>(first) == second) refuse(second_argument, std::string("it is ") + first_argument);
    auto [one, other] = make();
    std::unique_ptr<First> held(new First{std::move(one)});
    *second = new Second{std::move(other)};
    *first = held.release();
  });
}

// The caller's struct may come from an older header or a newer one. For that to work, a struct must not end
// in padding, and fields that are added must bring none.
void read_sized(const void* theirs, void* ours, std::size_t our_size);
void write_sized(void* theirs, const char* argument, const void* ours, std::size_t our_size);

template <class Options>
Options options_of(const Options* given) {
  Options options{};
  if (given != nullptr) read_sized(given, &options, sizeof options);
  return options;
}

}  // namespace cltally::detail::c_api
