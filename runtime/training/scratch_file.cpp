#include "training/scratch_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <kermes/error.hpp>
#include <system_error>

namespace kermes::detail {
namespace {

template <class Call>
int transfer(std::int64_t bytes, Call const& call) {
  for (std::int64_t done = 0; done < bytes;) {
    ssize_t const moved = call(done);
    if (moved > 0)
      done += moved;
    else if (moved == 0 || errno != EINTR)
      return moved == 0 ? EIO : errno;
  }
  return 0;
}

}  // namespace

ScratchFile::ScratchFile(std::string directory, std::int64_t bytes) : directory_(std::move(directory)), bytes_(bytes) {
  std::error_code unknown;
  if (directory_.empty()) directory_ = std::filesystem::temp_directory_path(unknown);
  if (unknown) fail("TMPDIR names no folder for scratch files: ", unknown.message(), "; set scratch_dir");
  std::string path = directory_ + "/kermes-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) check(errno);
  unlink(path.c_str());
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(descriptor_, 0, bytes);
  if (error != 0) close(descriptor_);
  check(error);
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::check(int error) const {
  if (error == 0) return;
  fail("cannot keep ", (bytes_ >> 20) + 1, " MiB of the rows in a scratch file in ", directory_, ": ",
       std::generic_category().message(error), "; choose another scratch_dir, or raise max_memory_mib");
}

std::shared_ptr<char> ScratchFile::map() const {
  void* const memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (memory == MAP_FAILED) check(errno);
  return {static_cast<char*>(memory), [bytes = bytes_](char* mapped) { munmap(mapped, bytes); }};
}

int ScratchFile::read(std::int64_t offset, std::int64_t bytes, void* to) const {
  return transfer(bytes, [&](std::int64_t done) {
    return pread(descriptor_, static_cast<char*>(to) + done, bytes - done, offset + done);
  });
}

int ScratchFile::write(std::int64_t offset, std::int64_t bytes, void const* from) const {
  return transfer(bytes, [&](std::int64_t done) {
    return pwrite(descriptor_, static_cast<char const*>(from) + done, bytes - done, offset + done);
  });
}

void ScratchFile::read_ahead(std::int64_t offset, std::int64_t bytes) const {
  posix_fadvise(descriptor_, offset, bytes, POSIX_FADV_WILLNEED);
}

}  // namespace kermes::detail
