#include "check/driver/run_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "check/report/channel.hpp"

namespace cltally::check {
namespace fs = std::filesystem;

RunFolder::RunFolder() {
  // Oclgrind splits its list of plug-ins at colons and reads quotes in build options.
  std::string parent = fs::absolute(fs::temp_directory_path());
  if (parent.find_first_of(":\"\\") != std::string::npos) parent = "/tmp";
  std::string name = parent + "/cltally-check-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("cannot make a folder in " + parent + ": " + std::strerror(errno));
  }
  path_ = name;
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<fs::path> RunFolder::files(const char* suffix) const {
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().extension() == suffix) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());  // The names begin with the process's start time.
  return found;
}

std::vector<ProcessState> RunFolder::processes() const {
  std::vector<ProcessState> states;
  for (const fs::path& file : files(channel::activity_suffix)) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) continue;
    channel::Activity activity{};
    struct flock lock {};
    lock.l_type = F_RDLCK;
    if (read(descriptor, &activity, sizeof activity) == sizeof activity) {
      const bool living = fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
      activity.kernel.back() = activity.call.back() = '\0';
      states.push_back({living ? lock.l_pid : 0, activity.launches_queued, activity.launches_begun,
                        activity.launches_checked, activity.groups_done, activity.groups,
                        activity.kernel.data(), activity.call.data()});
    }
    close(descriptor);
  }
  return states;
}

std::vector<Observations> RunFolder::observations() const {
  std::vector<Observations> all;
  for (const fs::path& file : files(channel::observations_suffix)) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    channel::Activity activity{};
    std::ifstream(fs::path(file).replace_extension(channel::activity_suffix))
        .read(reinterpret_cast<char*>(&activity), sizeof activity);
    for (auto& [key, finding] : all.emplace_back(deserialize(text.str())).findings) {
      if (finding.gauge != 0) finding.count = activity.gauges.at(finding.gauge - 1);
    }
  }
  return all;
}

}  // namespace cltally::check
