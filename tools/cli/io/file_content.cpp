#include "io/file_content.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <vector>

#include "io/errors.hpp"
#include "io/progress.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

FileContent read_stream(std::FILE* file, const std::string& name) {
  const bool typed_by_hand = system::is_terminal(file);
  // An endless pipe should end in a message, not in the system killing some process for its memory.
  const std::uint64_t limit = system::memory_bytes() / 4;
  Progress progress(name, 0);
  std::string bytes;
  std::vector<char> block(std::size_t{1} << 16);
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file);
    if (std::ferror(file) != 0) fail_with_errno("read", name);
    if (bytes.size() + count > limit) {
      throw RunError(fmt::format("{} is longer than a quarter of the memory; save it to a file first", name));
    }
    bytes.append(block.data(), count);
    if (!typed_by_hand) progress.update(bytes.size());
  }
  return content_of(name, std::move(bytes));
}

void read_at(std::FILE* file, const std::string& name, std::uint64_t offset, std::uint64_t count,
             char* destination) {
  for (std::uint64_t done = 0; done < count;) {
    const std::int64_t more = system::read_at(file, offset + done, {destination + done, destination + count});
    if (more < 0 && errno == EINTR) continue;
    if (more < 0) fail_with_errno("read", name);
    if (more == 0) throw RunError(name + " became shorter while it was being read");
    done += more;
  }
}

}  // namespace

FileContent load_file(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : printable(path);
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) fail_with_errno("open", name);
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) {
    if (done != stdin) std::fclose(done);
  });

  const std::optional<system::Mapping> mapping = system::map(opened);
  if (!mapping) return read_stream(opened, name);
  return {name,
          {static_cast<const char*>(mapping->start.get()), mapping->size},
          mapping->start,
          [file, name](auto... place) { read_at(file.get(), name, place...); }};
}

FileContent content_of(std::string name, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::move(name), *owner, owner};
}

}  // namespace cltally::cli
