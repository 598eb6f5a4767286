#include "io/file_content.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "io/errors.hpp"
#include "io/progress.hpp"

namespace cltally::cli {
namespace {

struct OpenFile {
  explicit OpenFile(const std::string& path)
      : descriptor(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }

  int descriptor;
};

/// An endless pipe should end in a message, not in the system killing some process for its memory.
std::uint64_t stream_limit() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 4;
}

FileContent read_stream(int descriptor, const std::string& name) {
  const bool typed_by_hand = isatty(descriptor) != 0;
  const std::uint64_t limit = stream_limit();
  Progress progress(name, 0);
  std::string bytes;
  std::vector<char> block(std::size_t{1} << 20);
  while (true) {
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0) return content_of(name, std::move(bytes));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno("read", name);
    if (bytes.size() + count > limit) {
      throw RunError(fmt::format("{} is longer than a quarter of the memory; save it to a file first", name));
    }
    bytes.append(block.data(), count);
    if (!typed_by_hand) progress.update(bytes.size());
  }
}

void read_at(int descriptor, const std::string& name, std::uint64_t offset, std::uint64_t count,
             char* destination) {
  for (std::uint64_t done = 0; done < count;) {
    const ssize_t more =
        pread(descriptor, destination + done, count - done, static_cast<off_t>(offset + done));
    if (more < 0 && errno == EINTR) continue;
    if (more < 0) fail_with_errno("read", name);
    if (more == 0) throw RunError(name + " became shorter while it was being read");
    done += more;
  }
}

}  // namespace

FileContent load_file(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : printable(path);
  const auto shared = std::make_shared<const OpenFile>(path);
  const OpenFile& file = *shared;
  struct stat status {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) fail_with_errno("open", name);

  // Redirected standard input may have been read in part already.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file.descriptor, 0, SEEK_CUR) == 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
    if (mapping != MAP_FAILED) {
      return {name,
              {static_cast<const char*>(mapping), size},
              std::shared_ptr<void>(mapping, [size](void* start) { munmap(start, size); }),
              [shared, name](auto... place) { read_at(shared->descriptor, name, place...); }};
    }
  }
  return read_stream(file.descriptor, name);
}

FileContent content_of(std::string name, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::move(name), *owner, owner};
}

}  // namespace cltally::cli
