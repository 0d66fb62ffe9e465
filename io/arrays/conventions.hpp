#pragma once

#include <algorithm>
#include <cmath>

#include "arrays/array_file.hpp"

namespace kermes::detail {

/// From stored numbers to values, by the attributes that the CF conventions define.
class Conventions {
 public:
  Conventions(Variable const& variable, NumberType type, bool is_netcdf);

  bool is_packed() const { return scale_ != 1 || offset_ != 0; }
  /// Whether every value is a float32, or a whole number that one holds.
  bool gives_floats() const { return is_packed() ? unpacks_to_float_ : type_.is_float32() || type_.bits <= 16; }

  /// Whether `value` gives every number back.
  bool change_nothing() const {
    return !is_packed() && wrap_ == 0 && absent_.empty() && least_ == -HUGE_VAL && greatest_ == HUGE_VAL;
  }

  /// Empty where the file says that there is no value.
  std::optional<double> value(double stored) const {
    if (std::isnan(stored)) return nan_is_absent_ ? std::nullopt : std::optional(stored);
    if (stored < 0) stored += wrap_;
    if (stored < least_ || stored > greatest_ || std::find(absent_.begin(), absent_.end(), stored) != absent_.end())
      return std::nullopt;
    if (!is_packed()) return stored;
    double const value = unpacks_to_float_ ? float(stored) * float(scale_) + float(offset_) : stored * scale_ + offset_;
    if (value < min_unpacked_ || value > max_unpacked_) return std::nullopt;
    return value;
  }

 private:
  void read_packing(Variable const& variable);
  void read_valid_range(Variable const& variable);
  double as_stored(double number) const;

  NumberType type_;
  double wrap_ = 0;  // added to a negative number that stands for an unsigned one
  std::vector<double> absent_;
  bool nan_is_absent_ = false;
  double least_ = -HUGE_VAL, greatest_ = HUGE_VAL;
  double min_unpacked_ = -HUGE_VAL, max_unpacked_ = HUGE_VAL;
  double scale_ = 1, offset_ = 0;
  bool unpacks_to_float_ = false;
};

}  // namespace kermes::detail
