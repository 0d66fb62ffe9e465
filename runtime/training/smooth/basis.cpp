#include "training/smooth/basis.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <unordered_map>

namespace kermes::detail {

Basis::Basis(int axes, int max_degree) : axes_(axes), terms_(1), powers_(1, Powers(axes)) {
  end_grade();
  for (int axis = 0; axis < axes; ++axis) {
    Powers coordinate(axes);
    coordinate[axis] = 1;
    add(coordinate);
  }
  if (max_degree > 0) end_grade();
}

int Basis::degree(int term) const { return std::accumulate(powers_[term].begin(), powers_[term].end(), 0); }

int Basis::find(Powers const& monomial) const {
  return int(std::find(powers_.begin(), powers_.end(), monomial) - powers_.begin());
}

std::vector<Basis::Powers> Basis::missing_divisors(Powers const& monomial) const {
  std::vector<Powers> missing;
  if (find(monomial) < size()) return missing;
  for (int axis = 0; axis < axes_; ++axis) {
    if (monomial[axis] == 0) continue;
    Powers lower = monomial;
    --lower[axis];
    for (Powers& divisor : missing_divisors(lower))
      if (std::find(missing.begin(), missing.end(), divisor) == missing.end()) missing.push_back(std::move(divisor));
  }
  missing.push_back(monomial);
  return missing;
}

void Basis::add(Powers const& monomial) {
  int const axis = int(std::max_element(monomial.begin(), monomial.end()) - monomial.begin());
  Powers parent = monomial;
  --parent[axis];
  terms_.push_back({find(parent), axis});
  powers_.push_back(monomial);
}

void Basis::end_grade() {
  int const count = size();
  if (!grade_ends_.empty() && grade_ends_.back() == count) return;
  grade_ends_.push_back(count);
  std::size_t const first_group = products_.groups.size(), first_entry = products_.of_entry.size();
  products_.of_entry.resize(first_entry + count * count);
  std::unordered_map<std::string, std::uint16_t> places;
  std::string product(axes_, 0);
  // The later terms come first: they have the most products that no other pair gives, and so fill their groups.
  for (int i = count - 1; i >= 0; --i)
    for (int j = 0, filled = 0; j <= i; ++j) {
      for (int axis = 0; axis < axes_; ++axis) product[axis] = char(powers_[i][axis] + powers_[j][axis]);
      auto const [at, is_new] = places.try_emplace(product);
      if (is_new) {
        if (filled % 4 == 0) products_.groups.push_back({std::uint8_t(i), {}});
        at->second = std::uint16_t(4 * (products_.groups.size() - 1 - first_group) + filled % 4);
        products_.groups.back().others[filled++ % 4] = std::uint8_t(j);
      }
      products_.of_entry[first_entry + i * count + j] = products_.of_entry[first_entry + j * count + i] = at->second;
    }
  products_.group_ends.push_back(int(products_.groups.size()));
  products_.entry_ends.push_back(int(products_.of_entry.size()));
}

int Basis::grades_for(std::int64_t rows) const {
  auto const is_determined = [&](int terms) { return rows_for(terms) <= rows; };
  return std::max(int(std::count_if(grade_ends_.begin(), grade_ends_.end(), is_determined)), 1);
}

int Basis::max_power(int terms, int axis) const {
  int highest = 0;
  for (int term = 0; term < terms; ++term) highest = std::max(highest, axis < 0 ? degree(term) : powers_[term][axis]);
  return highest;
}

}  // namespace kermes::detail
