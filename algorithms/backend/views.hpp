#pragma once

#include <kermes/detail/backend/platform.hpp>

// What a kernel takes in place of a pointer, so that a Kokkos built with bounds checks sees its accesses. An Array or
// a Table of any space converts to one, and the kernel need not be a template. They own nothing.
namespace kermes::detail {

template <class T>
using ArrayView =
    Kokkos::View<T*, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class T>
using TableView =
    Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

}  // namespace kermes::detail
