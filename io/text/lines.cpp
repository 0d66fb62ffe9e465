#include "text/lines.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "table/other_formats.hpp"

namespace kermes::detail {
namespace {

constexpr std::int64_t piece_size = 1 << 18;
constexpr std::string_view spaces = " \t\r\f\x1a";  // old Windows tools end a file with 0x1a

[[noreturn]] void fail_to_read() { fail("cannot read it: ", std::generic_category().message(errno)); }

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

}  // namespace

TextFile::TextFile(std::string const& path) : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  struct stat status = {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_to_read();
  size_ = status.st_size;
  if (!S_ISREG(status.st_mode)) {
    std::string piece(piece_size, '\0');
    while (std::size_t const count = std::fread(piece.data(), 1, piece.size(), file_.get())) {
      piped_.append(piece, 0, count);
      if (piped_.find('\0', piped_.size() - count) != std::string::npos) break;  // not text, and perhaps endless
    }
    if (std::ferror(file_.get())) fail_to_read();
    require_text(std::string_view(piped_).substr(0, piece_size));
    if (piped_.find('\0', piece_size) != std::string::npos) fail("it holds zero bytes, so it is not text");
    size_ = std::int64_t(piped_.size());
    file_.reset();
  }
  examine_start();
}

void TextFile::examine_start() {
  std::string start(std::min(size_, piece_size), '\0');
  read({0, std::int64_t(start.size())}, start.data());
  require_text(start);
  while (starts_with(std::string_view(start).substr(first_byte_), "\xef\xbb\xbf")) first_byte_ += 3;
  if (std::count(start.begin(), start.end() - (start.empty() ? 0 : 1), '\n') == 0 &&
      start.find('\r') < start.size() - 1)
    line_end_ = '\r';
}

void TextFile::read(Span bytes, char* to) const {
  if (!file_) {
    piped_.copy(to, bytes.size(), bytes.begin);
    return;
  }
  while (bytes.size() > 0) {
    ssize_t const count = pread(fileno(file_.get()), to, bytes.size(), bytes.begin);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_read();
    if (count == 0) fail("it changed while it was being read");
    bytes.begin += count;
    to += count;
  }
}

bool Lines::next(std::string_view& line) {
  if (offset_ >= end_) return false;
  std::size_t end = buffer_.find(file_.line_end(), used_);
  while (end == std::string::npos) {
    std::size_t const searched = buffer_.size() - used_;
    if (!read_more()) break;
    end = buffer_.find(file_.line_end(), searched);
  }
  std::size_t const after = end == std::string::npos ? buffer_.size() : end + 1;
  line = std::string_view(buffer_).substr(used_, after - used_);
  offset_ += std::int64_t(line.size());
  used_ = after;
  while (!line.empty() && (line.back() == '\n' || line.back() == '\r')) line.remove_suffix(1);
  ++count_;
  return true;
}

bool Lines::read_more() {
  buffer_.erase(0, used_);
  used_ = 0;
  auto const held = std::int64_t(buffer_.size());
  if (held > longest_line) fail("the line at byte ", offset_, " is longer than the limit of ", longest_line, " bytes");
  Span const bytes{offset_ + held, std::min(offset_ + held + piece_size, file_.size())};
  buffer_.resize(held + bytes.size());
  file_.read(bytes, buffer_.data() + held);
  return bytes.size() > 0;
}

bool is_blank(std::string_view line) { return line.find_first_not_of(spaces) == std::string_view::npos; }

bool is_comment(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  if (!starts_with(line, "#")) return false;
  // Spreadsheets write their errors as #N/A, #DIV/0! and the like; such a row must not vanish.
  for (std::string_view const error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"})
    if (starts_with(line, error)) return false;
  return true;
}

bool is_tight_comment(std::string_view line) {
  if (!is_comment(line)) return false;
  std::string_view const next = line.substr(line.find('#') + 1, 1);
  return !next.empty() && next != " ";
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string out(text.substr(0, longest));
  std::replace_if(
      out.begin(), out.end(), [](char c) { return static_cast<unsigned char>(c) < ' ' && c != '\t'; }, '?');
  return "'" + out + (text.size() > longest ? "...'" : "'");
}

}  // namespace kermes::detail
