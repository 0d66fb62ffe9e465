#include "files/temporaries.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <kermes/error.hpp>
#include <random>

namespace kermes::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".kermes-", suffix = ".tmp";

std::string prefix_of_this_node() {
  std::array<char, 256> host = {};
  ::gethostname(host.data(), host.size() - 1);
  return text(prefix, std::hash<std::string_view>()(host.data()), '-');
}

bool is_temporary(std::string const& name) {
  std::size_t const end = name.find_first_not_of("0123456789-", prefix.size());
  return name.rfind(prefix, 0) == 0 && end != name.npos && end > prefix.size() && name.substr(end) == suffix;
}

/// Some cluster file systems have no locks, or show them only to their own node. There, only age tells.
bool is_abandoned(int descriptor, std::string const& name) {
  constexpr double hour = 3600;
  bool const locked = ::flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno == EWOULDBLOCK) return false;
  if (locked && name.rfind(prefix_of_this_node(), 0) == 0) return true;
  struct stat status = {};
  return ::fstat(descriptor, &status) == 0 && std::difftime(std::time(nullptr), status.st_mtime) > hour;
}

}  // namespace

int open_temporary(fs::path const& folder, std::string& path) {
  for (;;) {
    std::string const name = folder / text(prefix_of_this_node(), std::random_device()(), suffix);
    int const descriptor = ::open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) return -1;
    // Shared, as the lock outlasts the rename by a moment, and HDF5's readers take one too.
    bool const is_taken = ::flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_taken && (::access(name.c_str(), F_OK) == 0 || errno != ENOENT)) {
      path = name;
      return descriptor;
    }
    ::close(descriptor);  // another writer saw it before the lock, and removes it
  }
}

void remove_abandoned_temporaries(fs::path const& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::string const name = entry->path().filename();
    if (!is_temporary(name)) continue;
    int const descriptor = ::open(entry->path().c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (is_abandoned(descriptor, name)) ::unlink(entry->path().c_str());
    ::close(descriptor);
  }
}

}  // namespace kermes::detail
