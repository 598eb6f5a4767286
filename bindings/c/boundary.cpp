#include "boundary.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <new>
#include <string_view>

namespace cltally::detail::c_api {
namespace {

/// It has no destructor, because atexit handlers run after those of a thread's variables.
struct Failure {
  std::array<char, 1024> short_message{};
  /// Null unless a longer message is kept.
  const char* long_message = nullptr;
  std::uint64_t position = 0;
  std::int64_t index = 0;
};

thread_local Failure latest;
thread_local bool is_thread_ending = false;

/// Holding the exception itself keeps a message of any length without allocating.
struct KeptException {
  ~KeptException() {
    latest.long_message = nullptr;
    is_thread_ending = true;
  }

  std::exception_ptr exception;
};

/// `message` belongs to the exception that is being handled.
cltally_status noted(cltally_status status, std::string_view message) noexcept {
  const std::size_t copied = message.copy(latest.short_message.data(), latest.short_message.size() - 1);
  if (copied < message.size() && !is_thread_ending) {
    thread_local KeptException kept;
    kept.exception = std::current_exception();
    latest.long_message = message.data();
  }
  return status;
}

std::size_t stated_size(const void* theirs, const char* argument) {
  constexpr std::size_t beyond_any_struct = 4096;
  std::size_t size = 0;
  std::memcpy(&size, theirs, sizeof size);
  if (size == 0 || size % sizeof size != 0 || size > beyond_any_struct) {
    refuse(argument, "its struct_size is " + std::to_string(size) + "; set that to the struct's sizeof");
  }
  return size;
}

}  // namespace

cltally_status record_failure() noexcept {
  latest = {};
  try {
    throw;
  } catch (const IndexError& error) {
    latest.position = error.position();
    latest.index = error.value();
    return noted(CLTALLY_INDEX_ERROR, error.what());
  } catch (const OverflowError& error) {
    return noted(CLTALLY_OVERFLOW_ERROR, error.what());
  } catch (const UsageError& error) {
    return noted(CLTALLY_USAGE_ERROR, error.what());
  } catch (const CompileError& error) {
    return noted(CLTALLY_COMPILE_ERROR, error.what());
  } catch (const DeviceError& error) {
    return noted(CLTALLY_DEVICE_ERROR, error.what());
  } catch (const NoValue& error) {
    return noted(CLTALLY_NO_VALUE, error.what());
  } catch (const std::bad_alloc&) {
    return noted(CLTALLY_OUT_OF_HOST_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return noted(CLTALLY_OTHER_ERROR, error.what());
  } catch (...) {
    return noted(CLTALLY_OTHER_ERROR, "an unknown exception was thrown");
  }
}

void refuse(const char* argument, const std::string& reason) { throw UsageError(argument + (": " + reason)); }

void read_sized(const void* theirs, void* ours, std::size_t our_size) {
  const std::size_t size = stated_size(theirs, "options");
  const std::size_t shared = std::min(size, our_size);
  const auto* bytes = static_cast<const unsigned char*>(theirs);
  if (std::any_of(bytes + shared, bytes + size, [](unsigned char byte) { return byte != 0; })) {
    refuse("options", "a field is set that is newer than this library, version " CLTALLY_VERSION_TEXT);
  }
  std::memcpy(ours, theirs, shared);
}

void write_sized(void* theirs, const char* argument, const void* ours, std::size_t our_size) {
  auto* bytes = &required(static_cast<unsigned char*>(theirs), argument);
  const std::size_t size = stated_size(theirs, argument);
  std::memset(bytes, 0, size);
  std::memcpy(bytes, ours, std::min(size, our_size));
  std::memcpy(bytes, &size, sizeof size);
}

}  // namespace cltally::detail::c_api

using cltally::detail::c_api::latest;

const char* cltally_error_message() {
  return latest.long_message != nullptr ? latest.long_message : latest.short_message.data();
}
uint64_t cltally_error_position() { return latest.position; }
int64_t cltally_error_value() { return latest.index; }
const char* cltally_version() { return CLTALLY_VERSION_TEXT; }
