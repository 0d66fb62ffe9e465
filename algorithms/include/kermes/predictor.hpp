#pragma once

#include <kermes/detail/access.hpp>
#include <kermes/detail/backend/row_keys.hpp>
#include <kermes/detail/inference/jacobian.hpp>
#include <kermes/detail/inference/walk.hpp>
#include <kermes/detail/smooth/row_calls.hpp>

namespace kermes {

/// Predicts one row, inside a kernel or in plain host code, with the bits of `predict`. It is trivially copyable
/// and points into a Forest. A row is anything with operator[] for `features()` numbers; NaN is missing, and
/// makes the values of a smooth model NaN.
class Predictor {
 public:
  Predictor() = default;

  /// The length of a row.
  KOKKOS_FUNCTION int features() const { return trees_.features; }
  /// How many values a row gets.
  KOKKOS_FUNCTION int values() const { return trees_.link == Link::argmax ? 1 : trees_.margins; }

  /// Whether the model was trained with booster=smooth.
  KOKKOS_FUNCTION bool is_smooth() const { return smooth_.input_count > 0; }

  /// The value of a model that has one; NaN if it has more.
  template <class Row>
  KERMES_KERNEL_INLINE double operator()(Row const& row) const {
    auto value = double(detail::not_a_number());
    if (values() != 1) return value;
    if (is_smooth()) {
      detail::smooth_values(smooth_, row, &value);
      return value;
    }
    sum_margins(row, trees_.link, &value);
    detail::finish_row(trees_.link, detail::Strided<double>{&value, 1}, 1, trees_.output_scalings);
    return value;
  }

  /// Writes `values()` floats or doubles.
  template <class Row, class T>
  KERMES_KERNEL_INLINE void operator()(Row const& row, T* out) const {
    if (is_smooth()) return detail::write_smooth(smooth_, row, out, false);
    write(row, out, trees_.link, trees_.output_scalings);
  }

  /// Writes the margins, one an output, before the link and the outputs' scaling.
  template <class Row, class T>
  KERMES_KERNEL_INLINE void margins(Row const& row, T* out) const {
    if (is_smooth()) return detail::write_smooth(smooth_, row, out, true);
    write(row, out, Link::identity, nullptr);
  }

  /// Writes the values, and the derivative of value k with respect to feature j at jacobian[k * features() + j].
  /// That of a smooth model is exact. Otherwise it holds inside the row's leaves: values jump at their borders, and
  /// constant leaves have no slope.
  template <class Row>
  KOKKOS_INLINE_FUNCTION void with_jacobian(Row const& row, double* out, double* jacobian) const {
    using namespace detail;
    if (is_smooth()) return differentiate(row, out, jacobian, nullptr);
    for (int at = 0; at < values() * features(); ++at) jacobian[at] = 0;
    if (!trees_.term_begin || trees_.link == Link::argmax) return (*this)(row, out);
    JacobianRows const rows{jacobian, features()};
    sum_margins(row, Link::identity, out);
    with_keys(row, [&](auto const& keys, auto /*at_once*/) {
      for (int k = 0; k < trees_.margins; ++k) add_slopes(trees_, k, keys, rows);
    });
    for (int used_feature = 0; used_feature < trees_.used_features; ++used_feature) {
      Input const& input = trees_.inputs[used_feature];
      if (input.coding == Coding::high_word || input.coding == Coding::low_word) continue;
      for (int k = 0; k < trees_.margins; ++k)
        if (rows(k, input.column) != 0) rows(k, input.column) *= encode_slope(input.scaling, double(row[input.column]));
    }
    link_with_jacobian(trees_.link, out, trees_.margins, rows);
    for (int k = 0; trees_.output_scalings && k < trees_.margins; ++k) {
      rows.scale(k, decode_slope(trees_.output_scalings[k], out[k]));
      out[k] = decode(trees_.output_scalings[k], out[k]);
    }
  }

  /// As `with_jacobian`, with the second derivative of value k with respect to features i and j at
  /// hessians[(k * features() + i) * features() + j]. Those are NaN unless the model is smooth.
  template <class Row>
  KOKKOS_INLINE_FUNCTION void with_hessian(Row const& row, double* out, double* jacobian, double* hessians) const {
    if (is_smooth()) return differentiate(row, out, jacobian, hessians);
    with_jacobian(row, out, jacobian);
    for (int at = 0; at < values() * features() * features(); ++at) hessians[at] = detail::not_a_number();
  }

  /// Writes the values and a bound of each one's error, in its units. A bound is infinite away from the training rows,
  /// and unless the model is smooth.
  template <class Row>
  KERMES_KERNEL_INLINE void with_error(Row const& row, double* out, double* bounds) const {
    using namespace detail;
    if (is_smooth()) return run_compiled(SmoothErrors{smooth_, SmoothRow(smooth_, row).raw, out, bounds});
    (*this)(row, out);
    for (int k = 0; k < values(); ++k) bounds[k] = infinity();
  }

  /// The value of `feature`, from `low` to `high`, at which `output` of a smooth model equals `target`. The row's own
  /// value is the first guess. It is NaN if the output lies on one side of the target at both ends and at the guess,
  /// and unless the model is smooth.
  template <class Row>
  KOKKOS_INLINE_FUNCTION double invert(Row const& row, int feature, double target, double low, double high,
                                       int output = 0) const {
    return detail::invert_smooth(smooth_, detail::SmoothRow(smooth_, row).raw, feature, output, target, low, high);
  }

 private:
  friend struct detail::Access;
  Predictor(detail::PackedTrees const& trees, detail::PackedSmooth const& smooth) : trees_(trees), smooth_(smooth) {}

  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION void differentiate(Row const& row, double* out, double* jacobian,
                                                 double* hessians) const {
    using namespace detail;
    run_compiled(SmoothDerivatives{smooth_, SmoothRow(smooth_, row).raw, 0, values(), out, jacobian, hessians});
  }

  // Converts each input once where they are few. Otherwise it keeps the most used, and reads the rest at each node.
  // Where that is more than rounding, trees are walked singly, so that the rare path does not set a kernel's registers.
  template <class Row, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_keys(Row const& row, Use const& use) const {
    std::integral_constant<int, detail::trees_at_once> const all_at_once;
    auto const raw = [&](std::uint32_t used_feature) { return row[trees_.inputs[used_feature].column]; };
    auto const any_key = [&](int, std::uint32_t probe) {
      return detail::input_key<detail::walks_may_call>(trees_, probe / 2, raw(probe / 2)) + probe % 2;
    };
    if (trees_.used_features > detail::max_hot_inputs) {
      if (!detail::is_plain_for<std::decay_t<decltype(row[0])>>(trees_.inputs_are_plain))
        return use(any_key, std::integral_constant<int, 1>());
      std::uint32_t kept[detail::max_row_keys];
      auto const count =
          std::uint32_t(trees_.used_features <= detail::max_row_keys ? trees_.used_features : trees_.hot_inputs);
      for (std::uint32_t used_feature = 0; used_feature < count; ++used_feature)
        kept[used_feature] = detail::key_of(detail::as_float(raw(used_feature)));
      return use(
          [&](int, std::uint32_t probe) {
            return (probe / 2 < count ? kept[probe / 2] : detail::key_of(detail::as_float(raw(probe / 2)))) + probe % 2;
          },
          all_at_once);
    }
    detail::RowKeys<detail::max_hot_inputs> staged;
    for (int used_feature = 0; used_feature < trees_.used_features; ++used_feature)
      staged.store(used_feature, detail::input_key(trees_, used_feature, raw(used_feature)));
    use([&](int, std::uint32_t probe) { return staged.load(probe); }, all_at_once);
  }

  template <int AtOnce, int Width, class Keys, class T>
  KOKKOS_FORCEINLINE_FUNCTION void sum_bands(Keys const& keys, Link link, T* out) const {
    std::uint32_t largest = 0;
    for (int margin = 0; margin < trees_.margins; margin += Width) {
      float sums[1][Width];
      for (int k = 0; k < Width; ++k) sums[0][k] = trees_.intercepts[margin + k];
      int const group = Width > 1 ? 0 : margin;
      for (int tree = trees_.groups[group].begin, end = trees_.groups[group].end; tree < end; tree += AtOnce) {
        detail::Leaf leaves[AtOnce];
        detail::walk<1, AtOnce>(trees_, tree, keys, leaves);
        detail::add_leaves<1, AtOnce, Width>(trees_, leaves, margin, keys, sums);
      }
      for (int k = 0; k < Width; ++k)
        if (margin + k < trees_.margins)
          detail::put_margin(link, detail::Strided<T>{out, 1}, margin + k, sums[0][k], largest);
    }
  }

  template <class Row, class T>
  KOKKOS_FORCEINLINE_FUNCTION void sum_margins(Row const& row, Link link, T* out) const {
    with_keys(row, [&](auto const& keys, auto at_once) {
      constexpr int trees = decltype(at_once)::value;
      if (trees_.leaf_stride == 1)
        sum_bands<trees, 1>(keys, link, out);
      else
        sum_bands<(trees + 1) / 2, detail::band_width>(keys, link, out);
    });
  }

  template <class Row, class T>
  KERMES_KERNEL_INLINE void write(Row const& row, T* out, Link link, Scaling const* scalings) const {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "Kermes writes predictions as float or double");
    sum_margins(row, link, out);
    detail::finish_row(link, detail::Strided<T>{out, 1}, trees_.margins, scalings);
  }

  detail::PackedTrees trees_;
  detail::PackedSmooth smooth_;
};

}  // namespace kermes
