#pragma once

#include <kermes/error.hpp>
#include <string>
#include <string_view>

namespace kermes::detail {

/// Names the path and the system's reason.
class WriteError : public Error {
 public:
  using Error::Error;
};

/// Writes to a temporary file that takes the place of `path` on `commit`, and is removed otherwise.
/// A path that is no regular file, such as a pipe, is written directly. It also clears away the temporary files of
/// killed writers.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(AtomicFile const&) = delete;
  AtomicFile& operator=(AtomicFile const&) = delete;
  ~AtomicFile();

  /// Appends, unbuffered.
  void write(std::string_view bytes);
  void commit();
  /// Where the bytes lie until then; empty if the path is written directly.
  std::string const& temporary() const { return temporary_; }

 private:
  std::string path_;
  std::string target_;     // the path, with links followed
  std::string temporary_;  // empty where the path is written directly
  int descriptor_ = -1;
};

/// Replaces the file in one step.
void write_file(std::string const& path, std::string_view bytes);

/// Throws what opening an AtomicFile would. It leaves nothing behind, and opens no pipe.
void require_writable(std::string const& path);

/// Throws unless the disk, the quota and the process's limit let the file grow by that much. It is not touched.
void require_room_to_grow(std::string const& path, std::size_t bytes);

/// The first `most` bytes, or all. Its Error gives only the system's reason.
std::string read_file(std::string const& path, std::size_t most = std::string::npos);

}  // namespace kermes::detail
