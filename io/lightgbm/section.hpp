#pragma once

#include <kermes/model.hpp>

#include "formats/number_lists.hpp"

namespace kermes::detail {

/// Removes `prefix` if the text starts with it.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The KEY=VALUE lines of a LightGBM model's header, parameters or one tree. A bare KEY has an empty value.
class LightgbmSection {
 public:
  void add(std::string_view line, char separator) {
    std::size_t const end = line.find(separator);
    set(line.substr(0, end), end == line.npos ? "" : trimmed(line.substr(end + 1), " "));
  }

  void set(std::string_view key, std::string_view value) { values_[key] = value; }

  bool has(std::string_view key) const { return values_.count(key) > 0; }

  std::string_view operator[](std::string_view key) const {
    if (!has(key)) fail("the line ", key, " is missing");
    return values_.at(key);
  }

  int integer(std::string_view key, int least, int most) const { return integer_in((*this)[key], key, least, most); }

  template <class T>
  std::vector<T> numbers(std::string_view key, std::size_t count) const {
    return count == 0 ? std::vector<T>() : numbers_in<T>((*this)[key], key, count);
  }

 private:
  std::map<std::string_view, std::string_view> values_;
};

}  // namespace kermes::detail
