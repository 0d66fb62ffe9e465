#pragma once

#include <set>

#include "text/sample.hpp"

namespace kermes::detail {

/// Tells a comment from a row whose first cell starts with #, as #4 and #ff8800 do.
class HashLines {
 public:
  HashLines() = default;
  /// Learns what rows of `width` cells look like. The sample holds the lines that start with # and no space, too.
  HashLines(std::vector<SampleLine> const& sample, std::size_t width, char delimiter, char decimal);

  bool is_comment(std::string_view line) const { return kind_of(line) == Kind::comment; }
  /// Throws for a line that could be either.
  void require_plain(std::string_view line) const;
  /// Whether the cells have text where rows have numbers.
  bool are_names(std::vector<std::string> const& cells) const;

 private:
  enum class Kind { comment, row, either };

  Kind kind_of(std::string_view line) const;
  bool is_number(std::string_view cell) const;

  char delimiter_ = ' ';
  char decimal_ = '.';
  std::vector<bool> numeric_;  // for each column
  std::set<std::string, std::less<>> first_cells_;
};

}  // namespace kermes::detail
