#pragma once

#include <kermes/model.hpp>

#include "number_lists.hpp"

namespace kermes::detail {

/// The KEY=VALUE lines of a LightGBM model's header, or of one tree. A bare KEY has an empty value.
class LightgbmSection {
 public:
  void add(std::string_view line) {
    std::size_t const equals = line.find('=');
    values_[line.substr(0, equals)] = equals == line.npos ? "" : line.substr(equals + 1);
  }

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

/// What a feature's numeric splits take as missing.
struct MissingKinds {
  bool zero = false;
  bool nan = false;
};

/// Multiplies the leaves by `scale`, and notes in `features` and `missing` how the splits use each feature.
Tree read_lightgbm_tree(LightgbmSection const& source, double scale, std::vector<Feature>& features,
                        std::vector<MissingKinds>& missing);

}  // namespace kermes::detail
