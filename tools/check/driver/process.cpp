#include "check/driver/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <stdexcept>

namespace cltally::check {
namespace {

/// Holds back the signals that the wait loop takes, so that an interrupted run still gets its report.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&held_, signal);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
    std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, the exit status would be lost.
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  const sigset_t& before() const { return before_; }
  int wait_briefly() const {
    const timespec tick{0, 200'000'000};
    return sigtimedwait(&held_, nullptr, &tick);
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// A rerun gets the same standard input if that is a file. A pipe or a terminal cannot be read twice.
bool rewind_input() {
  struct stat input {};
  return fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) && lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
}

pid_t start(std::vector<std::string> command, const Environment& environment, Output output,
            const sigset_t& signal_mask) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : environment) settings.emplace_back(name).append("=").append(value);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (output == Output::hidden) {
    if (!rewind_input()) posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signal_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &files, &attributes,
                                 pointers_to(command).data(), pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::runtime_error("cannot run '" + command.front() + "': " + std::strerror(error));
  return child;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals != nullptr) environment.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  return environment;
}

std::string output_of(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return "";
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, command.at(0).c_str(), &files, nullptr, pointers_to(command).data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; (size = read(ends[0], chunk.data(), chunk.size())) > 0;)
    text.append(chunk.data(), size);
  close(ends[0]);
  if (error == 0) waitpid(child, nullptr, 0);
  return text;
}

Ending run_process(const std::vector<std::string>& command, const Environment& environment, Output output,
                   double timeout_seconds, const std::function<void(double)>& on_tick) {
  const HeldSignals signals;
  const pid_t child = start(command, environment, output, signals.before());
  const auto started = std::chrono::steady_clock::now();
  const auto stop = [child](Ending::How how) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    return Ending{how};
  };

  while (true) {
    const int signal = signals.wait_briefly();
    if (signal == SIGINT || signal == SIGTERM) return stop(Ending::How::interrupted);
    int status = 0;
    if (waitpid(child, &status, WNOHANG) == child) {
      if (WIFSIGNALED(status)) return {Ending::How::signalled, WTERMSIG(status)};
      return {Ending::How::exited, WEXITSTATUS(status)};
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
    if (timeout_seconds > 0 && elapsed.count() > timeout_seconds) return stop(Ending::How::timed_out);
    on_tick(elapsed.count());
  }
}

}  // namespace cltally::check
