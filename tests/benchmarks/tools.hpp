#pragma once

#include <malloc.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>

/// How far the resident set rises during `work`.
template <class Work>
std::size_t peak_host_bytes(Work const& work) {
  auto const peak = [] {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") continue;
    status >> word;
    return 1024 * std::stoul(word);
  };
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  std::size_t const before = peak();
  work();
  return peak() - before;
}

/// The most bytes of Views that `work` holds at once.
template <class Work>
std::size_t peak_view_bytes(Work const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::int64_t held, peak;
  held = peak = 0;
  tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, char const*, void const*, std::uint64_t bytes) {
    peak = std::max(peak, held += std::int64_t(bytes));
  });
  tools::set_deallocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, char const*, void const*, std::uint64_t bytes) { held -= std::int64_t(bytes); });
  work();
  tools::set_allocate_data_callback(nullptr);
  tools::set_deallocate_data_callback(nullptr);
  return std::size_t(peak);
}

/// Prints the time in each kernel to standard error. Every launch waits, so short kernels look longer than they are.
template <class Work>
void print_profile(Work const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  struct Entry {
    int launches;
    double seconds;
  };
  static std::map<std::string, Entry> entries;
  static Entry* running;
  static Kokkos::Timer timer;
  tools::set_begin_parallel_for_callback([](char const* label, std::uint32_t, std::uint64_t*) {
    running = &entries[label];
    Kokkos::fence();
    timer.reset();
  });
  tools::set_end_parallel_for_callback([](std::uint64_t) {
    Kokkos::fence();
    *running = {running->launches + 1, running->seconds + timer.seconds()};
  });
  work();
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_end_parallel_for_callback(nullptr);
  double total = 0;
  for (auto const& [label, entry] : entries) total += entry.seconds;
  for (auto const& [label, entry] : entries)
    if (entry.seconds > total / 200)
      std::fprintf(stderr, "%-32s %6d launches %9.2f ms\n", label.c_str(), entry.launches, entry.seconds * 1e3);
}
