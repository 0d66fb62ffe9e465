#include "files/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <utility>

#include "files/temporaries.hpp"

namespace kermes::detail {
namespace {

namespace fs = std::filesystem;

std::string system_reason() { return std::generic_category().message(errno); }

/// The reason is errno, unless one is given.
void require(bool succeeded, std::string const& path, int error = 0) {
  if (error == 0) error = errno;
  if (!succeeded) throw WriteError(text("cannot write ", path, ": ", std::generic_category().message(error)));
}

fs::path folder_of(std::string const& path) { return fs::path(path).parent_path() / "."; }

/// Makes a rename durable. Some file systems cannot sync a directory, which is no reason to fail.
void sync_directory_of(std::string const& path) {
  int const directory = ::open(folder_of(path).c_str(), O_RDONLY | O_CLOEXEC);
  if (directory < 0) return;
  ::fsync(directory);
  ::close(directory);
}

/// Follows links, also one to a file that is still to be made.
std::string target_of(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// What is at a path that may be written. Its mode is 0 if nothing is.
struct stat writable_status(std::string const& path) {
  if (path.empty()) throw WriteError("cannot write a file with an empty name");
  struct stat status = {};
  int const error = ::stat(path.c_str(), &status) == 0 ? 0 : errno;
  if (error == ENOENT) return {};
  require(error == 0, path, error);
  require(!S_ISDIR(status.st_mode), path, EISDIR);
  require(::access(path.c_str(), W_OK) == 0, path);
  return status;
}

bool is_written_directly(struct stat const& status) { return status.st_mode != 0 && !S_ISREG(status.st_mode); }

}  // namespace

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  struct stat const earlier = writable_status(path_);
  if (is_written_directly(earlier)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = target_of(path_);
    remove_abandoned_temporaries(folder_of(target_));
    descriptor_ = open_temporary(folder_of(target_), temporary_);
  }
  require(descriptor_ >= 0, path_);
  if (S_ISREG(earlier.st_mode)) ::fchmod(descriptor_, earlier.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t const written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    require(written >= 0, path_);
    bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  require(::fsync(descriptor_) == 0, path_);
  // Closing can report a late failure; the copy keeps the lock until the file has its name.
  require(::close(std::exchange(descriptor_, ::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0))) == 0, path_);
  require(::rename(temporary_.c_str(), target_.c_str()) == 0, path_);
  temporary_.clear();
  ::close(std::exchange(descriptor_, -1));
  sync_directory_of(target_);
}

void require_writable(std::string const& path) {
  if (!is_written_directly(writable_status(path))) AtomicFile const trial(path);
}

void require_room_to_grow(std::string const& path, std::size_t bytes) {
  rlimit limit = {};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  require(fs::file_size(path) + bytes <= limit.rlim_cur, path, EFBIG);
  // Only writing finds a quota.
  if (::access(folder_of(target_of(path)).c_str(), W_OK) != 0)
    return require(bytes <= fs::space(path).available, path, ENOSPC);
  AtomicFile trial(path);
  std::string const block(1 << 20, '\1');
  for (std::size_t done = 0; done < bytes; done += block.size())
    trial.write(std::string_view(block).substr(0, bytes - done));
}

void write_file(std::string const& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string read_file(std::string const& path, std::size_t most) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> const file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail(system_reason());
  std::string bytes, block(1 << 16, '\0');
  while (bytes.size() < most && !std::feof(file.get())) {
    std::size_t const count = std::fread(block.data(), 1, std::min(block.size(), most - bytes.size()), file.get());
    if (std::ferror(file.get())) fail(system_reason());
    bytes.append(block, 0, count);
  }
  return bytes;
}

}  // namespace kermes::detail
