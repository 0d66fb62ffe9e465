#include "table/rounding.hpp"

#include <algorithm>
#include <tuple>

#include "collectives/transport.hpp"
#include "parameters/number_text.hpp"
#include "table/agreement.hpp"
#include "table/names.hpp"

namespace kermes::detail {
namespace {

using Doubtful = Rounding::Doubtful;

template <class Test>
bool any_feature(Schema const& schema, Test const& test) {
  auto const& stored = schema.features.stored();
  return std::any_of(stored.begin(), stored.end(), [&](auto const& entry) { return test(entry.second); });
}

std::vector<Doubtful> of_all(Communicator const& ranks, std::vector<Doubtful> own) {
  if (!Access::transport(ranks)) return own;
  std::string message(own.size() * sizeof(Doubtful), '\0');
  if (!own.empty()) std::memcpy(message.data(), own.data(), message.size());
  std::string bytes;
  for (std::string const& part : Access::transport(ranks)->gather(message)) bytes += part;
  own.resize(bytes.size() / sizeof(Doubtful));
  bytes.copy(reinterpret_cast<char*>(own.data()), bytes.size());
  return own;
}

bool comes_before(Doubtful const& a, Doubtful const& b) {
  return std::tie(a.column, a.value) < std::tie(b.column, b.value);
}

/// How many of this rank's cells hold one of the sorted values.
std::int64_t cells_holding(DataTable const& table, std::vector<Doubtful> const& values) {
  // Nearly every cell is ruled out by one bit.
  constexpr int sieve_bits = 20;
  auto const slot = [](float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits * 2654435761U >> (32 - sieve_bits);
  };
  std::vector<bool> sieve(std::size_t(1) << sieve_bits);
  for (Doubtful const& entry : values) sieve[slot(float(entry.value))] = true;
  float const* const cells = table.x.data<float>();
  std::int64_t count = 0;
  for (std::int64_t i = 0, end = table.x.rows() * table.x.columns(); i < end; ++i) {
    if (!sieve[slot(cells[i])] || std::isnan(cells[i])) continue;
    std::int64_t const column = table.x_indices ? table.x_indices.data<std::int32_t>()[i] : i % table.x.columns();
    count += std::binary_search(values.begin(), values.end(), Doubtful{column, cells[i]}, comes_before) ? 1 : 0;
  }
  return count;
}

/// A doubtful value has merged with another, or with a short one, which then shows as one cell too many.
bool has_merged(DataTable const& table, std::vector<Doubtful> values, Communicator const& row_ranks) {
  if (values.empty()) return false;
  std::sort(values.begin(), values.end(), comes_before);
  auto const merge = [](Doubtful const& a, Doubtful const& b) {
    return a.column == b.column && a.value != b.value && float(a.value) == float(b.value);
  };
  if (std::adjacent_find(values.begin(), values.end(), merge) != values.end()) return true;
  for (Doubtful& entry : values) entry.value = float(entry.value);
  return sum_of_all(row_ranks, cells_holding(table, values)) > std::int64_t(values.size());
}

}  // namespace

std::array<double, 256> const Rounding::powers_of_ten = [] {
  std::array<double, 256> powers = {};
  for (int exponent = 0; exponent < int(powers.size()); ++exponent) {
    int const spacing = exponent - 127 - (FLT_MANT_DIG - 1);  // as a power of two
    powers[exponent] = number_from<double>(text("1e", std::abs(int(std::ceil(spacing * std::log10(2.0)))))).value();
  }
  return powers;
}();

Number first_feature_type(Schema const& schema, TableRequest const& request) {
  bool const doubles =
      request.doubles || (request.known && request.known->doubles && request.labels != Labels::unused) ||
      any_feature(schema, [](Feature const& feature) { return feature.is_double || !feature.scaling.is_identity(); });
  return doubles ? Number::float64 : Number::float32;
}

Rounding::Rounding(Schema const& schema, TableRequest const& request, bool numbers_name_categories) {
  if (request.labels == Labels::unused) keep_ = Keep::range;
  if (request.labels != Labels::unused && request.is_one_of_many) keep_ = Keep::everything;
  auto const is_named_by_numbers = [&](Feature const& feature) {
    return request.known ? has_numbers(feature.categories) : feature.categorical;
  };
  if (numbers_name_categories && any_feature(schema, is_named_by_numbers)) keep_ = Keep::everything;
}

bool needs_doubles(DataTable const& table, std::vector<Rounding> const& threads, Communicator const& ranks) {
  if (table.x.type() == Number::float64) return false;
  enum Count { lost, rounded, doubtful };
  std::vector<std::int64_t> totals(3);
  for (Rounding const& thread : threads) {
    totals[lost] += thread.lost_ ? 1 : 0;
    totals[rounded] += thread.rounded_ ? 1 : 0;
    totals[doubtful] += std::int64_t(thread.doubtful_.size());
  }
  sum_on_all(ranks, totals);
  if (totals[lost] > 0) return true;
  if (totals[rounded] == 0) return false;
  if (totals[doubtful] > std::int64_t(Rounding::max_doubtful)) return true;
  std::vector<Doubtful> own;
  for (Rounding const& thread : threads) own.insert(own.end(), thread.doubtful_.begin(), thread.doubtful_.end());
  return on_any(ranks, has_merged(table, of_all(ranks.over_rows(), std::move(own)), ranks.over_rows()));
}

}  // namespace kermes::detail
