#pragma once

#include <Kokkos_Core.hpp>

namespace kermes::detail {

/// A profiling region of Kokkos Tools, until the end of its scope. Kokkos 3.4 has no ScopedRegion, and the later one
/// allocates for its label even when no tool listens.
class Region {
 public:
  explicit Region(char const* label) {
    if (is_watched_) Kokkos::Profiling::pushRegion(label);
  }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() {
    if (is_watched_) Kokkos::Profiling::popRegion();
  }

 private:
  bool is_watched_ = Kokkos::Profiling::profileLibraryLoaded();
};

/// The result of `work`, run in a region.
template <class Work>
decltype(auto) in_region(char const* label, Work const& work) {
  Region const region(label);
  return work();
}

}  // namespace kermes::detail
