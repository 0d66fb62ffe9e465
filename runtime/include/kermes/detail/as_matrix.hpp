#pragma once

#include <kermes/input.hpp>
#include <kermes/matrix.hpp>
#include <memory>

// From what callers pass to the descriptions that the library reads.
namespace kermes::detail {

template <class Exec, class View>
constexpr void require_access() {
  static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible,
                "the execution space cannot reach this View's memory");
  static_assert(int(View::rank) == 1 || int(View::rank) == 2, "Kermes takes Views of rank 1, or rows by columns");
}

template <class View>
std::int64_t column_stride(View const& view) {
  return int(View::rank) == 2 ? std::int64_t(view.stride(int(View::rank) - 1)) : 0;
}

template <class Exec>
Matrix const& as_matrix(Matrix const& matrix) {
  return matrix;
}

template <class Exec, class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
Matrix as_matrix(View const& view) {
  require_access<Exec, View>();
  return strided_matrix(view.data(), view.extent(0), view.extent(1), view.stride(0), column_stride(view));
}

template <class Exec, class View>
Matrix as_matrix(Fields<View> const& given) {
  require_access<Exec, View>();
  static_assert(int(View::rank) == 1, "each field is a View of rank 1");
  if (given.views.empty()) fail("no fields were given");
  typename View::const_value_type* pointers[limits::fields] = {};
  View const& first = given.views[0];
  for (std::size_t j = 0; j < given.views.size() && j < limits::fields; ++j) {
    View const& view = given.views[j];
    if (view.extent(0) != first.extent(0) || view.stride(0) != first.stride(0))
      fail("field ", j, " has ", view.extent(0), " rows at stride ", view.stride(0), ", but field 0 has ",
           first.extent(0), " at stride ", first.stride(0));
    pointers[j] = view.data();
  }
  return field_matrix(pointers, first.extent(0), given.views.size(), first.stride(0));
}

/// Matches KokkosSparse::CrsMatrix by its members, so that its header is the caller's choice.
template <class Exec, class Crs, class = decltype(std::declval<Crs>().graph.row_map)>
Matrix as_matrix(Crs const& x) {
  require_access<Exec, decltype(x.values)>();
  if (sizeof(*x.graph.row_map.data()) == 4 && x.values.extent(0) > std::size_t(INT32_MAX))
    fail("a sparse matrix of ", x.values.extent(0), " entries needs offsets of 64 bits");
  return sparse_matrix(x.graph.row_map.data(), x.graph.entries.data(), x.values.data(), x.numRows(), x.numCols());
}

template <class Exec>
Output const& as_output(Output const& out) {
  return out;
}

template <class Exec, class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
Output as_output(View const& view) {
  require_access<Exec, View>();
  return Output(view.data(), view.extent(0), view.extent(1), view.stride(0), column_stride(view));
}

/// A matrix, and a share in the Views behind it.
struct HeldMatrix {
  Matrix matrix;
  std::shared_ptr<void const> owner;
};

template <class Exec, class Source>
HeldMatrix hold(Source const& source) {
  return {as_matrix<Exec>(source), std::make_shared<Source const>(source)};
}

/// The same for row ids and queries. They only need to be told apart, so unsigned ones are read as signed.
template <class Exec, class Source>
HeldMatrix hold_identities(Source const& source) {
  if constexpr (Kokkos::is_view<Source>::value) {
    using T = typename Source::non_const_value_type;
    using Read = typename std::conditional_t<is_index<T>, std::make_signed<T>, std::remove_cv<T>>::type;
    require_access<Exec, Source>();
    return {strided_matrix(reinterpret_cast<Read const*>(source.data()), source.extent(0), source.extent(1),
                           source.stride(0), column_stride(source)),
            std::make_shared<Source const>(source)};
  } else {
    return hold<Exec>(source);
  }
}

}  // namespace kermes::detail
