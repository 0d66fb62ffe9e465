#pragma once

#include <algorithm>
#include <kermes/error.hpp>

#include "parameters/number_text.hpp"

namespace kermes::detail {

/// The non-empty pieces between any of the separators.
inline std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(separators, begin)) != text.npos;) {
    std::size_t const end = std::min(text.find_first_of(separators, begin), text.size());
    pieces.push_back(text.substr(begin, end - begin));
    begin = end;
  }
  return pieces;
}

/// The numbers in a list such as "1 2" or "[1,2]". `name` is for errors.
template <class T>
std::vector<T> numbers_in(std::string_view list, std::string_view name) {
  std::vector<T> numbers;
  for (std::string_view const piece : pieces_of(list, " ,[]()")) {
    auto const number = number_from<T>(piece);
    if (!number) fail(name, " holds \"", piece.substr(0, 40), "\", which is not a number that it can take");
    numbers.push_back(*number);
  }
  return numbers;
}

template <class T>
std::vector<T> numbers_in(std::string_view list, std::string_view name, std::size_t count) {
  std::vector<T> numbers = numbers_in<T>(list, name);
  if (numbers.size() != count) fail(name, " has ", numbers.size(), " values, but needs ", count);
  return numbers;
}

inline int integer_in(std::string_view text, std::string_view name, int least, int most) {
  std::int64_t const value = numbers_in<std::int64_t>(text, name, 1)[0];
  if (value < least || value > most) fail(name, " is ", value, ", but must be from ", least, " to ", most);
  return int(value);
}

}  // namespace kermes::detail
