#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// From a line to its cells, and from a cell to its number.
namespace kermes::detail {

using Cells = std::vector<std::string_view>;

class CellSplitter {
 public:
  /// A delimiter of ' ' stands for runs of spaces and tabs.
  explicit CellSplitter(char delimiter) : delimiter_(delimiter) {}

  /// The cells without quotes and outer spaces. They hold until the next call, and as long as the line.
  Cells const& split(std::string_view line);

 private:
  bool is_padding(char c) const { return c == ' ' || (c == '\t' && delimiter_ != '\t'); }
  bool ends_cell(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
  std::size_t end_of_plain_cell(std::string_view line, std::size_t begin) const;
  std::string_view take_quoted(std::string_view line, std::size_t& at);

  char delimiter_;
  Cells cells_;
  std::string unquoted_;
};

/// Reads a plus sign, a decimal comma, Fortran's 1.0D+03 and 1.0-103, and the minus sign of typeset text.
std::optional<double> respelt_number(std::string_view cell, char decimal);

/// The plain spelling is tried in line, as most of the time of reading goes here.
inline std::optional<double> cell_number(std::string_view cell, char decimal) {
  if (decimal == '.') {
    double value = 0;
    auto const [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error == std::errc() && end == cell.data() + cell.size()) return value;
  }
  // Passing the optional on as it is makes GCC copy it through memory on the plain path too.
  if (auto const respelt = respelt_number(cell, decimal)) return *respelt;
  return std::nullopt;
}

bool equals_in_any_case(std::string_view text, std::string_view lower_case);

/// Empty, NA, nan, ? and the like, or one of `more_words`.
bool is_missing(std::string_view cell, std::vector<std::string> const& more_words = {});

/// Digits with separators, a currency, a percent sign or a unit: meant as a number, even if it is not readable as one.
bool resembles_number(std::string_view cell);

/// A whole number, also if written as 3.0.
std::optional<std::int64_t> cell_integer(std::string_view cell, char decimal);

}  // namespace kermes::detail
