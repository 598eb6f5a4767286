// Shorthand for reading a file that is given as a string.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "io/errors.hpp"
#include "io/text_encoding.hpp"
#include "io/text_reader.hpp"

namespace cltally::cli {

using Doubles = std::vector<double>;
using Integers = std::vector<std::int64_t>;
using testing::AllOf;
using testing::HasSubstr;

template <class T>
std::vector<T> elements(const HostArray& array) {
  if (array.scalar != type_of<T>().scalar()) {
    ADD_FAILURE() << "the array holds " << Type(array.scalar).name() << ", not " << type_of<T>().name();
    return {};
  }
  const auto* first = static_cast<const T*>(array.data);
  return {first, first + array.size};
}

inline HostArray read_text(const std::string& text, const ColumnRequest& request = {},
                           const TextOptions& options = {}) {
  std::vector<std::string> notes;
  return read_text_column(as_text(content_of("t.csv", text), options.encoding), request, options, notes);
}

inline Doubles doubles(const std::string& text, const std::optional<std::string>& column = {},
                       const TextOptions& options = {}) {
  return elements<double>(read_text(text, {column}, options));
}

inline Integers integers(const std::string& text, const std::optional<std::string>& column = {},
                         const TextOptions& options = {}) {
  return elements<std::int64_t>(read_text(text, {column}, options));
}

/// The message of the `Expected` that `action` throws.
template <class Expected = DataError, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

template <class Expected = DataError>
std::string refusal(const std::string& text, const std::optional<std::string>& column = {},
                    const TextOptions& options = {}) {
  return message_of<Expected>([&] { read_text(text, {column}, options); });
}

}  // namespace cltally::cli
