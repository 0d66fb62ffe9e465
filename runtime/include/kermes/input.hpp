#pragma once

#include <Kokkos_Core.hpp>
#include <kermes/matrix.hpp>
#include <vector>

namespace kermes {

/// One View of rank 1 for each feature, all of one type, length and stride.
template <class View>
struct Fields {
  std::vector<View> views;
};

/// Features that lie in one View each, for a Dataset or for `predict`.
template <class View, class... More>
Fields<View> fields(View const& first, More const&... more) {
  return {{first, View(more)...}};
}

}  // namespace kermes
