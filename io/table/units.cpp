#include "table/units.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

using Powers = std::map<std::string, int>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string symbol_of(std::string const& word) {
  static std::map<std::string, std::string> const symbols = {{"meter", "m"},
                                                             {"metre", "m"},
                                                             {"kilometer", "km"},
                                                             {"kilometre", "km"},
                                                             {"centimeter", "cm"},
                                                             {"second", "s"},
                                                             {"sec", "s"},
                                                             {"minute", "min"},
                                                             {"hour", "h"},
                                                             {"hr", "h"},
                                                             {"day", "d"},
                                                             {"gram", "g"},
                                                             {"kilogram", "kg"},
                                                             {"kelvin", "K"},
                                                             {"degk", "K"},
                                                             {"deg_k", "K"},
                                                             {"degree_k", "K"},
                                                             {"degrees_k", "K"},
                                                             {"celsius", "degC"},
                                                             {"deg_c", "degC"},
                                                             {"degree_c", "degC"},
                                                             {"degrees_c", "degC"},
                                                             {"degree_celsius", "degC"},
                                                             {"degrees_celsius", "degC"},
                                                             {"\u00b0c", "degC"},
                                                             {"pascal", "Pa"},
                                                             {"hectopascal", "hPa"},
                                                             {"millibar", "hPa"},
                                                             {"mbar", "hPa"},
                                                             {"bar", "bar"},
                                                             {"joule", "J"},
                                                             {"watt", "W"},
                                                             {"newton", "N"},
                                                             {"mole", "mol"},
                                                             {"radian", "rad"},
                                                             {"degree", "deg"},
                                                             {"percent", "%"},
                                                             {"degree_north", "degrees_north"},
                                                             {"degree_east", "degrees_east"},
                                                             {"dimensionless", "1"},
                                                             {"unitless", "1"},
                                                             {"none", "1"},
                                                             {"-", "1"}};
  if (word == "Mbar") return word;
  std::string lower = word;
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c = char(c - 'A' + 'a');
  auto found = symbols.find(lower);
  if (found == symbols.end() && lower.back() == 's') found = symbols.find(lower.substr(0, lower.size() - 1));
  return found == symbols.end() ? word : found->second;
}

/// Such as kg, m-3 or 1e-3.
void add_factor(std::string const& word, int sign, Powers& powers) {
  if (word.empty()) return;
  std::size_t end = word.size();
  while (end > 0 && is_digit(word[end - 1])) --end;
  if (end > 0 && end < word.size() && word[end - 1] == '-') --end;
  auto const power = number_from<short>(std::string_view(word).substr(end));
  if (auto const number = number_from<double>(word))
    powers[shortest_text(*number)] += sign;
  else
    powers[symbol_of(power ? word.substr(0, end) : word)] += sign * power.value_or(1);
}

Powers powers_of(std::string const& unit) {
  Powers powers;
  std::vector<int> group_signs = {1};
  std::string word;
  int sign = 1;
  for (std::size_t i = 0; i <= unit.size(); ++i) {
    char const c = unit[i];
    if (c == '^' || unit.compare(i, 2, "**") == 0) {
      i += c == '*' ? 1 : 0;
    } else if (std::string_view(" */().\0", 7).find(c) == std::string_view::npos ||
               (c == '.' && is_digit(unit[i + 1]))) {
      word += c;
    } else {
      add_factor(word, sign * group_signs.back(), powers);
      if (!word.empty()) sign = 1;
      word.clear();
      if (c == '/') sign = -1;
      if (c == '(') group_signs.push_back(std::exchange(sign, 1) * group_signs.back());
      if (c == ')' && group_signs.size() > 1) group_signs.pop_back();
    }
  }
  for (auto at = powers.begin(); at != powers.end();)
    at = at->second == 0 || at->first == "1" ? powers.erase(at) : std::next(at);
  return powers;
}

/// The numbers of a date, without zeros at the end: 2000-1-1 is 2000-01-01T00:00:00Z.
std::vector<long> date_of(std::string date) {
  std::replace_if(
      date.begin(), date.end(), [](char c) { return !is_digit(c); }, ' ');
  std::vector<long> numbers;
  for (std::string const& piece : split_list(date, ' '))
    if (!piece.empty()) numbers.push_back(number_from<long>(piece).value_or(-1));
  while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
  return numbers;
}

std::pair<Powers, std::vector<long>> meaning_of(std::string const& unit) {
  std::size_t const since = std::min(unit.find(" since "), unit.size());
  return {powers_of(unit.substr(0, since)), date_of(unit.substr(since))};
}

}  // namespace

bool same_unit(std::string const& a, std::string const& b) { return meaning_of(a) == meaning_of(b); }

}  // namespace kermes::detail
