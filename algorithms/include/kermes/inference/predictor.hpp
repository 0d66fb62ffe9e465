#pragma once

#include <kermes/backend/row_keys.hpp>
#include <kermes/inference/jacobian.hpp>
#include <kermes/inference/walk.hpp>

namespace kermes {

/// Predicts one row, inside a kernel or in plain host code, with the bits of `predict`. It is trivially copyable
/// and points into a Forest. A row is anything with operator[] for `features()` numbers; NaN is missing.
class Predictor {
 public:
  Predictor() = default;
  explicit Predictor(detail::PackedTrees const& trees) : trees_(trees) {}

  KOKKOS_FUNCTION int features() const { return trees_.features; }
  KOKKOS_FUNCTION int values() const { return trees_.link == Link::argmax ? 1 : trees_.margins; }

  /// The value of a model that has one; NaN if it has more.
  template <class Row>
  KOKKOS_INLINE_FUNCTION double operator()(Row const& row) const {
    auto value = double(detail::not_a_number());
    if (values() != 1) return value;
    sum_margins(row, trees_.link, &value);
    detail::finish_row(trees_.link, detail::Strided<double>{&value, 1}, 1, trees_.output_scalings);
    return value;
  }

  /// Writes `values()` floats or doubles.
  template <class Row, class T>
  KOKKOS_INLINE_FUNCTION void operator()(Row const& row, T* out) const {
    write(row, out, trees_.link, trees_.output_scalings);
  }

  /// Writes the margins, one an output, before the link and the outputs' scaling.
  template <class Row, class T>
  KOKKOS_INLINE_FUNCTION void margins(Row const& row, T* out) const {
    write(row, out, Link::identity, nullptr);
  }

  /// Writes the values, and the derivative of value k with respect to feature j at jacobian[k * features() + j].
  /// It holds inside the row's leaves: values jump at their borders, and constant leaves have no slope.
  template <class Row>
  KOKKOS_INLINE_FUNCTION void with_jacobian(Row const& row, double* out, double* jacobian) const {
    using namespace detail;
    for (int at = 0; at < values() * features(); ++at) jacobian[at] = 0;
    if (!trees_.term_begin || trees_.link == Link::argmax) return (*this)(row, out);
    JacobianRows const rows{jacobian, features()};
    sum_margins(row, Link::identity, out);
    with_keys(row, [&](auto const& keys) {
      for (int k = 0; k < trees_.margins; ++k) add_slopes(trees_, k, keys, rows);
    });
    for (int slot = 0; slot < trees_.slots; ++slot) {
      Input const& input = trees_.inputs[slot];
      for (int k = 0; k < trees_.margins; ++k)
        if (rows(k, input.column) != 0) rows(k, input.column) *= encode_slope(input.scaling, double(row[input.column]));
    }
    link_with_jacobian(trees_.link, out, trees_.margins, rows);
    for (int k = 0; trees_.output_scalings && k < trees_.margins; ++k) {
      rows.scale(k, decode_slope(trees_.output_scalings[k], out[k]));
      out[k] = decode(trees_.output_scalings[k], out[k]);
    }
  }

 private:
  static constexpr int most_staged = 64;

  // Converts each input once where they are few, and otherwise at each node that reads it.
  template <class Row, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void with_keys(Row const& row, Use const& use) const {
    auto const convert = [&](std::uint32_t slot) {
      return detail::input_key(trees_.inputs[slot], row[trees_.inputs[slot].column]);
    };
    auto const plain_key = [&](int, std::uint32_t probe) {
      return detail::key_of(detail::as_float(row[trees_.inputs[probe / 2].column])) + probe % 2;
    };
    if (trees_.slots > most_staged && trees_.inputs_are_plain) return use(plain_key);
    if (trees_.slots > most_staged)
      return use([&](int, std::uint32_t probe) { return convert(probe / 2) + probe % 2; });
    detail::RowKeys<most_staged> staged;
    for (int slot = 0; slot < trees_.slots; ++slot) staged.store(slot, convert(slot));
    use([&](int, std::uint32_t probe) { return staged.load(probe); });
  }

  template <int AtOnce, int Width, class Keys, class T>
  KOKKOS_FORCEINLINE_FUNCTION void sum_bands(Keys const& keys, Link link, T* out) const {
    std::uint32_t largest = 0;
    for (int margin = 0; margin < trees_.margins; margin += Width) {
      float sums[1][Width];
      for (int k = 0; k < Width; ++k) sums[0][k] = trees_.intercepts[margin + k];
      int const group = Width > 1 ? 0 : margin;
      for (int tree = trees_.group_begin[group], end = trees_.group_begin[group + 1]; tree < end; tree += AtOnce) {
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
    with_keys(row, [&](auto const& keys) {
      if (trees_.leaf_stride == 1)
        sum_bands<detail::trees_at_once, 1>(keys, link, out);
      else
        sum_bands<detail::trees_at_once / 2, detail::band_width>(keys, link, out);
    });
  }

  template <class Row, class T>
  KOKKOS_INLINE_FUNCTION void write(Row const& row, T* out, Link link, Scaling const* scalings) const {
    static_assert(std::is_floating_point_v<T>, "predictions are written as float or double");
    sum_margins(row, link, out);
    detail::finish_row(link, detail::Strided<T>{out, 1}, trees_.margins, scalings);
  }

  detail::PackedTrees trees_;
};

}  // namespace kermes
