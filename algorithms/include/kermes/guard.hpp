#pragma once

#include <kermes/detail/access.hpp>
#include <kermes/detail/backend/out_of_line.hpp>
#include <kermes/detail/surrogate/guard_calls.hpp>

namespace kermes {

/// Asks and teaches a Surrogate from inside a kernel, with no lock. It is trivially copyable and points into the
/// surrogate. A row is as for a Predictor. A default one always says no.
class Guard {
 public:
  Guard() = default;

  /// Writes values that meet the tolerances and returns true, or else writes nothing. `out` may be the row itself.
  /// The id, such as a cell's number over all ranks, helps to choose the states that are audited.
  template <class Row, class Out>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool predict(std::int64_t id, Row const& row, Out&& out) const {
    static_assert(std::is_same_v<decltype(out[0]), double&>,
                  "a Guard writes doubles, as floats could miss a tolerance");
    if (!tables_) return false;
    double raw[detail::max_smooth_inputs], values[detail::max_smooth_outputs];
    bool is_hit = false;
    detail::run_compiled(
        detail::GuardedValues{*tables_, std::uint64_t(id), as_doubles(row, features_, raw), values, is_hit});
    if (!is_hit) return false;
    // In pairs, since GCC turns a plain loop into a call, and then warns if `out` is one double.
    int k = 0;
    do {
      int const next = detail::min(k + 1, outputs_ - 1);
      out[k] = values[k];
      out[next] = values[next];
    } while ((k += 2) < outputs_);
    return true;
  }

  /// Gives the right values of a row that `predict` refused, with the same id.
  template <class Row, class Labels>
  KOKKOS_INLINE_FUNCTION void offer(std::int64_t id, Row const& row, Labels const& labels) const {
    if (!tables_) return;
    double raw[detail::max_smooth_inputs], values[detail::max_smooth_outputs];
    detail::run_compiled(detail::OfferedRow{*tables_, std::uint64_t(id), as_doubles(row, features_, raw),
                                            as_doubles(labels, outputs_, values)});
  }

 private:
  friend struct detail::Access;
  Guard(detail::GuardTables const* tables, int features, int outputs)
      : tables_(tables), features_(features), outputs_(outputs) {}

  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION static double const* as_doubles(Row const& row, [[maybe_unused]] int count,
                                                              [[maybe_unused]] double* room) {
    if constexpr (std::is_convertible_v<Row const&, double const*>) {
      return row;
    } else {
      for (int at = 0; at < count; ++at) room[at] = double(row[at]);
      return room;
    }
  }

  detail::GuardTables const* tables_ = nullptr;
  int features_ = 0, outputs_ = 0;
};

}  // namespace kermes
