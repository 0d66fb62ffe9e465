#pragma once

#include <sys/mman.h>

#include <kermes/detail/backend/platform.hpp>
#include <kermes/error.hpp>
#include <string>
#include <vector>

#include "backend/cuda_graph.hpp"

namespace kermes::detail {

/// Gathers over a large host array miss the TLB unless it lies in huge pages.
template <class View>
View in_huge_pages(View view) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t page = 1 << 21;
  std::size_t const bytes = view.size() * sizeof(typename View::value_type);
  if (std::is_same_v<typename View::memory_space, Kokkos::HostSpace> && bytes >= 2 * page) {
    std::size_t const skipped = (page - reinterpret_cast<std::uintptr_t>(view.data()) % page) % page;
    madvise(reinterpret_cast<char*>(view.data()) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
  }
#endif
  return view;
}

/// An uninitialised View. Labels begin with "kermes::".
template <class View, class Exec, class... Extents>
View allocate([[maybe_unused]] Exec const& exec, std::string const& label, Extents... extents) {
  try {
#if KOKKOS_VERSION >= 30700
    if constexpr (std::is_same_v<typename View::memory_space, typename Exec::memory_space>)
      return in_huge_pages(View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...));
    else
#endif
      return in_huge_pages(View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...));
  } catch (std::exception const&) {
    double const bytes = (double(sizeof(typename View::value_type)) * ... * double(extents));
    fail("out of memory: ", label, " needs ", std::int64_t(bytes / (1 << 20)) + 1, " MiB of ",
         View::memory_space::name(), " memory; use fewer rows, features or bins, or more ranks");
  }
}

template <class T, class Exec>
Array<T, Exec> make_array(Exec const& exec, std::string const& label, std::size_t count) {
  return allocate<Array<T, Exec>>(exec, label, count);
}

template <class T, class Exec>
Table<T, Exec> make_table(Exec const& exec, std::string const& label, std::size_t rows, std::size_t length) {
  return allocate<Table<T, Exec>>(exec, label, rows, length);
}

/// Makes room for `count` entries, dropping the contents if that takes a new allocation.
template <class Exec, class View>
void make_room(Exec const& exec, std::string const& label, View& array, std::size_t count) {
  if (array.size() >= count) return;
  if (array.size() > 0) wait_for(exec);
  array = View();
  array = allocate<View>(exec, label, count);
}

/// Queues a copy of `count` plain objects.
template <class ToSpace, class FromSpace, class Exec, class T>
void copy(Exec const& exec, T* to, T const* from, std::size_t count) {
  if (count == 0) return;
  std::size_t const bytes = count * sizeof(T);
  note_unrecorded_work();
  if constexpr (on_host<Exec>)
    std::memcpy(to, from, bytes);
  else
    Kokkos::Impl::DeepCopy<ToSpace, FromSpace, Exec>(exec, to, from, bytes);  // deep_copy would compile its kernels too
}

/// Waits for `exec` and returns `count` objects from its memory.
template <class Exec, class T>
std::vector<T> to_host(Exec const& exec, T const* from, std::size_t count) {
  std::vector<T> values(count);
  copy<Kokkos::HostSpace, typename Exec::memory_space>(exec, values.data(), from, count);
  wait_for(exec);
  return values;
}

template <class Exec, class View>
auto to_host(Exec const& exec, View const& view) {
  return to_host(exec, static_cast<typename View::const_value_type*>(view.data()), view.size());
}

template <class Exec, class T>
Array<T, Exec> to_device(Exec const& exec, std::string const& label, std::vector<T> const& values) {
  auto array = make_array<T>(exec, label, values.size());
  copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, array.data(), values.data(), values.size());
  wait_for(exec);
  return array;
}

}  // namespace kermes::detail
