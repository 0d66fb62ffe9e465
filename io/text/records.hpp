#pragma once

#include <optional>

#include "text/lines.hpp"

namespace kermes::detail {

/// Whether a line of delimited text, and no comment, leaves a quoted cell open.
bool opens_quote(std::string_view line, char delimiter);

/// Lines, with those joined that a quoted cell runs over. The bytes start where a record does.
class TextRecords {
 public:
  /// Without a delimiter, each line is a record.
  TextRecords(TextFile const& file, Span bytes, std::optional<char> delimiter)
      : file_(file), end_(bytes.end), delimiter_(delimiter), lines_(std::in_place, file, bytes) {}

  /// The text holds until the next call.
  bool next(std::string_view& record);
  /// Where the next record starts.
  std::int64_t offset() const { return lines_->offset(); }
  /// How many lines were given, and the one on which the last record started.
  std::int64_t count() const { return lines_before_ + lines_->count(); }
  std::int64_t first_line() const { return first_line_; }

 private:
  void join(std::string_view first);

  TextFile const& file_;
  std::int64_t end_;
  std::optional<char> delimiter_;
  std::optional<Lines> lines_;
  std::int64_t lines_before_ = 0;
  std::int64_t first_line_ = 0;
  std::string joined_;
};

}  // namespace kermes::detail
