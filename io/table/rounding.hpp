#pragma once

#include <array>
#include <cfloat>
#include <cstring>

#include "table/table.hpp"

// Features are read as float32 first. These tell when that loses something, so that they must be read as doubles.
namespace kermes::detail {

/// The type to try first: doubles where the model compares them, or a scaling must see them.
Number first_feature_type(Schema const& schema, TableRequest const& request);

/// What rounding did to the values that one thread stored.
class Rounding {
 public:
  enum class Keep {
    range,        // a model that compares float32 rounds them anyway
    distinction,  // no two values of a column may become one
    everything,
  };

  /// One for which its own digits do not rule out a merge.
  struct Doubtful {
    std::int64_t column;
    double value;
  };
  static constexpr std::size_t max_doubtful = 1 << 15;

  /// For a table whose numbers are yet to be matched to category names.
  Rounding(Schema const& schema, TableRequest const& request, bool numbers_name_categories);

  void see(std::int64_t column, double value) {
    auto const narrow = float(value);
    if (narrow != value) {
      if (std::isnan(value)) return;
      rounded_ = true;
      lost_ = lost_ || keep_ == Keep::everything || !std::isnormal(narrow);
    }
    if (keep_ == Keep::distinction && doubtful_.size() <= max_doubtful && !is_short(value, narrow))
      doubtful_.push_back({column, value});
  }

  /// Then reading on is a waste.
  bool has_failed() const { return lost_ || (rounded_ && doubtful_.size() > max_doubtful); }

  /// Whether the table's features must be read again, as doubles. It is collective, with one answer on all ranks.
  friend bool needs_doubles(DataTable const& table, std::vector<Rounding> const& threads, Communicator const& ranks);

 private:
  /// Whether it is a multiple of the least power of ten that is no finer than float32 is there. No two such merge.
  static bool is_short(double value, float narrow) {
    constexpr std::uint32_t first_coarse_exponent = 127 + FLT_MANT_DIG;
    constexpr double to_whole = 0x1.8p52;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &narrow, sizeof bits);
    std::uint32_t const exponent = bits >> 23 & 0xff;
    double const power = powers_of_ten[exponent];
    if (exponent < first_coarse_exponent) return (value * power + to_whole - to_whole) / power == value;
    return (value / power + to_whole - to_whole) * power == value;
  }

  static std::array<double, 256> const powers_of_ten;  // for each exponent of float32; the reciprocal if below 1

  Keep keep_ = Keep::distinction;
  bool rounded_ = false;
  bool lost_ = false;
  std::vector<Doubtful> doubtful_;
};

}  // namespace kermes::detail
