// Queues made under other environment variables.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "support/harness.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {

/// Sets an environment variable for its own lifetime.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) before_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() {
    if (before_) {
      setenv(name_, before_->c_str(), 1);
    } else {
      unsetenv(name_);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// The device and path under test with CLTALLY_MASK set, in a context of its own.
inline Queue masked_queue(const std::string& mask) {
  const Queue& plain = queue();
  const ScopedVariable variable("CLTALLY_MASK", mask);
  return in_new_context(plain);
}

/// The device under test with CLTALLY_TUNING set.
inline Queue tuned_queue(const std::string& tuning, Path path = queue().path()) {
  const ScopedVariable variable("CLTALLY_TUNING", tuning);
  return Queue(QueueOptions{.path = path});
}

}  // namespace cltally::test
