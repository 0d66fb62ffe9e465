#include "files/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <kermes/error.hpp>
#include <memory>
#include <random>
#include <utility>

namespace kermes::detail {
namespace {

std::string system_reason() { return std::generic_category().message(errno); }

/// Makes a rename durable. Some file systems cannot sync a directory, which is no reason to fail.
void sync_directory_of(std::string const& path) {
  int const directory = ::open((std::filesystem::path(path).parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (directory < 0) return;
  ::fsync(directory);
  ::close(directory);
}

}  // namespace

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), target_(path_) {
  if (path_.empty()) fail("cannot write a file with an empty name");
  struct stat earlier = {};
  bool const exists = ::stat(path_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    require(descriptor_ >= 0);
    return;
  }
  if (exists) {
    require(::access(path_.c_str(), W_OK) == 0);
    target_ = std::filesystem::canonical(path_);
  }
  // Process numbers repeat across the nodes that share a file system.
  temporary_ = std::filesystem::path(target_).replace_filename(text(".kermes-", std::random_device()(), ".tmp"));
  descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  require(descriptor_ >= 0);
  if (exists) ::fchmod(descriptor_, earlier.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t const written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    require(written >= 0);
    bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  require(::fsync(descriptor_) == 0);
  require(::close(std::exchange(descriptor_, -1)) == 0);
  require(::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  sync_directory_of(target_);
}

void AtomicFile::require(bool succeeded) const {
  if (!succeeded) fail("cannot write ", path_, ": ", system_reason());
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
