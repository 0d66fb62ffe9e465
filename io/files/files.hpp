#pragma once

#include <string>
#include <string_view>

namespace kermes::detail {

/// Writes to a temporary file that takes the place of `path` on `commit`, and is removed otherwise.
/// A path that is no regular file, such as a pipe, is written directly. Errors name the path.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(AtomicFile const&) = delete;
  AtomicFile& operator=(AtomicFile const&) = delete;
  ~AtomicFile();

  /// Appends, unbuffered.
  void write(std::string_view bytes);
  void commit();

 private:
  void require(bool succeeded) const;

  std::string path_;
  std::string target_;     // the path, with links followed
  std::string temporary_;  // empty where the path is written directly
  int descriptor_ = -1;
};

/// Replaces the file in one step.
void write_file(std::string const& path, std::string_view bytes);

/// The first `most` bytes, or all. Its Error gives only the system's reason.
std::string read_file(std::string const& path, std::size_t most = std::string::npos);

}  // namespace kermes::detail
