// A backend, and what the queues on it share: compiled programs, and the errors that lie on its buffers.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "backend/backend.hpp"
#include "launch/replay.hpp"

namespace cltally::detail {

class Marks;

class Context {
 public:
  explicit Context(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] const Backend& backend() const noexcept { return *backend_; }
  [[nodiscard]] const DeviceFacts& facts() const noexcept { return backend_->facts(); }
  /// Waits for those that are under way in the background.
  [[nodiscard]] std::uint64_t programs_compiled() const noexcept;

  /// From memory, else from disk, else from the compiler. It waits only for a thread that wants the same one.
  std::shared_ptr<Module> program(const std::string& source, const std::string& options);
  /// Whether it is neither in memory, nor on disk, nor under way.
  [[nodiscard]] bool lacks(const std::string& source, const std::string& options);
  /// Starts on it in the background. A failure is left for program() to meet again.
  void start_on(const std::string& source, const std::string& options);

  /// Those of a user's buffer, which are the same for all its views.
  std::shared_ptr<Marks> marks_of(const void* whole);
  /// For a buffer of ours, of which the user may now make views.
  void share_marks(const void* whole, const std::shared_ptr<Marks>& marks);

  [[nodiscard]] ReplayErrors& replay_errors() noexcept { return replay_errors_; }

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<Module> module;
  };

  [[nodiscard]] std::string key_of(const std::string& source, const std::string& options) const;
  std::shared_ptr<Entry> entry_for(const std::string& key);
  std::shared_ptr<Module> build(const std::string& key, const std::string& source,
                                const std::string& options);
  std::weak_ptr<Marks>& place_of_marks(const void* whole);

  std::unique_ptr<Backend> backend_;
  /// Guards the maps, and is never held for long.
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> programs_;
  std::unordered_map<const void*, std::weak_ptr<Marks>> marks_;
  std::size_t marks_to_sweep_ = 0;
  ReplayErrors replay_errors_;
  std::atomic<std::uint64_t> programs_compiled_ = 0;
};

/// How many programs a context or a queue keeps. A program that builds expressions in a loop stays bounded.
constexpr std::size_t max_cached_programs = 1024;

}  // namespace cltally::detail
