#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace kermes::detail {

/// Bytes on disk. The file has no name, so it is gone however the process ends, and all its room is taken at the start,
/// so a full disk is an error there and nowhere later.
class ScratchFile {
 public:
  /// An empty `directory` is that for temporary files.
  ScratchFile(std::string directory, std::int64_t bytes);
  ScratchFile(ScratchFile const&) = delete;
  ScratchFile& operator=(ScratchFile const&) = delete;
  ~ScratchFile();

  /// The whole file as memory, which the system may page out. It outlives this object.
  std::shared_ptr<char> map() const;

  /// Both return 0 or an errno, so that threads may call them.
  int read(std::int64_t offset, std::int64_t bytes, void* to) const;
  int write(std::int64_t offset, std::int64_t bytes, void const* from) const;
  void check(int error) const;

  void read_ahead(std::int64_t offset, std::int64_t bytes) const;

 private:
  std::string directory_;
  std::int64_t bytes_;
  int descriptor_ = -1;
};

}  // namespace kermes::detail
