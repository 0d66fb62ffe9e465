#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "table/block.hpp"

namespace kermes::detail {

constexpr std::int64_t longest_line = 64 << 20;

/// A text file that several threads read at once, piece by piece. Only a pipe is held in memory.
class TextFile {
 public:
  explicit TextFile(std::string const& path);

  std::int64_t size() const { return size_; }
  /// All of it, after any byte-order mark.
  Span content() const { return {first_byte_, size_}; }
  char line_end() const { return line_end_; }
  void read(Span bytes, char* to) const;

 private:
  void examine_start();

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string piped_;
  std::int64_t size_ = 0;
  std::int64_t first_byte_ = 0;
  char line_end_ = '\n';
};

/// The lines that start within some bytes of a file.
class Lines {
 public:
  Lines(TextFile const& file, Span bytes) : file_(file), end_(bytes.end), offset_(bytes.begin) {}

  /// Gives the line without its end. The text holds until the next call.
  bool next(std::string_view& line);
  /// Where the next line starts.
  std::int64_t offset() const { return offset_; }
  /// How many lines were given.
  std::int64_t count() const { return count_; }

 private:
  bool read_more();

  TextFile const& file_;
  std::int64_t end_;
  std::int64_t offset_;
  std::int64_t count_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
};

bool is_blank(std::string_view line);
bool is_comment(std::string_view line);
/// With no space after the #. In delimited text, such a line may be a row.
bool is_tight_comment(std::string_view line);

/// For messages: in quotes, cut short, and with control characters made visible.
std::string shown(std::string_view text);

}  // namespace kermes::detail
