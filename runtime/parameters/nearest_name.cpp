#include "parameters/nearest_name.hpp"

#include <algorithm>
#include <numeric>

namespace kermes::detail {
namespace {

constexpr std::size_t longest_compared = 64;

char folded(char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; }

/// Counts insertions, deletions, replacements and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string const& a, std::string const& b) {
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      std::size_t const replaced = last[j - 1] + (folded(a[i - 1]) == folded(b[j - 1]) ? 0 : 1);
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string const& given, std::vector<std::string> const& known) {
  if (given.size() > longest_compared) return {};
  std::string nearest;
  std::size_t least = (given.size() + 1) / 3 + 1;
  for (std::string const& name : known) {
    if (name.size() > longest_compared) continue;
    std::size_t const distance = edit_distance(given, name);
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string suggestion(std::string const& given, std::vector<std::string> const& known, std::string const& otherwise) {
  std::string const nearest = nearest_name(given, known);
  return nearest.empty() ? otherwise : "did you mean '" + nearest + "'?";
}

std::string listed(std::vector<std::string> const& names, std::size_t at_most) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), at_most); ++i) list += (i > 0 ? ", " : "") + names[i];
  if (names.size() > at_most) list += " and " + std::to_string(names.size() - at_most) + " more";
  return list;
}

}  // namespace kermes::detail
