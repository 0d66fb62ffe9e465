#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Numbers to and from text, whatever locale the host has set.
namespace kermes::detail {

/// Appends the shortest text that reads back to the same number.
template <class T>
void append_number(std::string& out, T value) {
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
}

template <class T>
std::string shortest_text(T value) {
  std::string out;
  append_number(out, value);
  return out;
}

/// Empty unless the whole text is one number that T holds.
template <class T>
std::optional<T> number_from(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

inline std::string_view trimmed(std::string_view text, std::string_view outside = " \t") {
  std::size_t const first = text.find_first_not_of(outside);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(outside) + 1 - first);
}

/// The trimmed pieces between separators. Blank text has none.
inline std::vector<std::string> split_list(std::string_view text, char separator = ',') {
  std::vector<std::string> pieces;
  if (trimmed(text).empty()) return pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.emplace_back(trimmed(text.substr(0, end)));
  }
  return pieces;
}

}  // namespace kermes::detail
