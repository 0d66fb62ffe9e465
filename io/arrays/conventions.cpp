#include "arrays/conventions.hpp"

#include <cfloat>

#include "parameters/number_text.hpp"
#include "table/names.hpp"
#include "text/cells.hpp"
#include "text/lines.hpp"

namespace kermes::detail {
namespace {

/// With no numbers if there is no such attribute. Some programs write numbers as text.
Attribute numbers_of(Variable const& variable, std::string const& name, std::size_t count = 0) {
  auto const found = variable.attributes.find(name);
  if (found == variable.attributes.end()) return {};
  Attribute attribute = found->second;
  std::replace(attribute.text.begin(), attribute.text.end(), ',', ' ');
  for (std::string const& word : split_list(attribute.text, ' ')) {
    if (word.empty()) continue;
    auto number = cell_number(word, '.');
    if (!number) number = cell_number(trimmed(word, "f"), '.');
    if (!number && !is_missing(word))
      fail("the attribute ", name, " of ", variable.name, " is ", shown(found->second.text), ", which is not a number");
    attribute.numbers.push_back(number.value_or(std::nan("")));
  }
  if (count > 0 && !attribute.numbers.empty() && attribute.numbers.size() != count)
    fail("the attribute ", name, " of ", variable.name, " has ", attribute.numbers.size(), " numbers, not ", count);
  return attribute;
}

/// What NetCDF puts where nothing was written. In bytes, every value counts.
std::optional<double> default_fill(NumberType type) {
  if (type.kind == NumberType::floating) return 15 * 0x1p119;
  if (type.bits <= 8) return std::nullopt;
  return type.kind == NumberType::signed_integer ? 1 - std::ldexp(1, type.bits - 1) : std::ldexp(1, type.bits) - 1;
}

}  // namespace

Conventions::Conventions(Variable const& variable, NumberType type, bool is_netcdf) : type_(type) {
  if (type.kind == NumberType::signed_integer && truth_value(variable.text_of("_Unsigned")) == 1)
    wrap_ = std::ldexp(1, type.bits);
  read_packing(variable);
  read_valid_range(variable);
  std::vector<double> absent = numbers_of(variable, "_FillValue").numbers;
  if (auto const fill = default_fill(type); fill && is_netcdf && absent.empty() && wrap_ == 0) absent = {*fill};
  for (double const number : numbers_of(variable, "missing_value").numbers) absent.push_back(number);
  for (double const number : absent) {
    nan_is_absent_ = nan_is_absent_ || std::isnan(number);
    absent_.push_back(as_stored(number));
  }
  // A float32 attribute on doubles stands for the decimal that was typed, too.
  for (char const* name : {"_FillValue", "missing_value"})
    if (Attribute const marks = numbers_of(variable, name); marks.type.is_float32() && !type.is_float32())
      for (double const number : marks.numbers)
        absent_.push_back(number_from<double>(shortest_text(float(number))).value_or(number));
}

double Conventions::as_stored(double number) const {
  if (type_.is_float32()) return float(number);
  return number < 0 ? number + wrap_ : number;
}

void Conventions::read_packing(Variable const& variable) {
  Attribute const scale = numbers_of(variable, "scale_factor", 1);
  Attribute const offset = numbers_of(variable, "add_offset", 1);
  if (!scale.numbers.empty()) scale_ = scale.numbers[0];
  if (!offset.numbers.empty()) offset_ = offset.numbers[0];
  if (scale_ == 0 || !std::isfinite(scale_) || !std::isfinite(offset_))
    fail(variable.name, " cannot be unpacked with scale_factor ", scale_, " and add_offset ", offset_);
  // CF gives the values the type of these attributes. That holds here unless float32 would merge two of them.
  double const largest = std::ldexp(std::abs(scale_), type_.bits) + std::abs(offset_);
  unpacks_to_float_ = type_.kind != NumberType::floating && (scale.numbers.empty() || scale.type.is_float32()) &&
                      (offset.numbers.empty() || offset.type.is_float32()) && largest < FLT_MAX &&
                      std::abs(scale_) > 4 * FLT_EPSILON * largest;
}

void Conventions::read_valid_range(Variable const& variable) {
  auto const set = [&](Attribute const& attribute, std::size_t i, double& stored, double& unpacked, double outward) {
    if (attribute.numbers.empty()) return;
    double const limit = attribute.numbers[i];
    // CF asks for the stored type. Limits of the unpacked type are common, and are about unpacked values.
    if (is_packed() && type_.kind != NumberType::floating && attribute.type.kind == NumberType::floating)
      unpacked = limit + outward * std::abs(scale_) / 2;
    else
      stored = as_stored(limit);
  };
  Attribute const range = numbers_of(variable, "valid_range", 2);
  bool const has_range = !range.numbers.empty();
  set(has_range ? range : numbers_of(variable, "valid_min", 1), 0, least_, min_unpacked_, -1);
  set(has_range ? range : numbers_of(variable, "valid_max", 1), has_range ? 1 : 0, greatest_, max_unpacked_, 1);
  if (least_ > greatest_ || min_unpacked_ > max_unpacked_)
    fail("the valid range of ", variable.name, " is empty; correct its attributes");
}

}  // namespace kermes::detail
