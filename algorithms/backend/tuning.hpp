#pragma once

#include <kermes/detail/backend/platform.hpp>

namespace kermes::detail {

/// The smallest team that leaves no lane of a warp or wavefront idle.
#ifdef KERMES_TUNED_FOR_CUDA
constexpr int least_team_threads = 32;
#else
constexpr int least_team_threads = 64;
#endif

/// The sizes in which a host and a device like their work. None changes a result.
template <bool OnHost>
struct TuningTable {
  // The fewest rows that are worth a team, by step.
  static constexpr int min_streamed_rows = OnHost ? 4096 : 1024;
  static constexpr int min_routed_rows = OnHost ? 1024 : 512;
  static constexpr int min_summed_rows = OnHost ? 4096 : 2048;

  // What a team's scratch has room for.
  static constexpr int max_routed_rows = OnHost ? 32768 : 4096;
  static constexpr int max_moment_words = OnHost ? 32768 : 4096;

  /// A host is faster with one tree's rows in its cache; a device needs those of many trees to stay busy.
  static constexpr std::int64_t rows_of_all_trees = OnHost ? 1 << 17 : 1 << 22;

  /// A device hides the wait for a gather by loading several rows before it uses one. A host prefetches.
  static constexpr int rows_in_flight = OnHost ? 1 : 4;
  static constexpr int rows_prefetched = OnHost ? 24 : 0;

  /// Whether a histogram leaves out the padding of a group of features. A warp would gain nothing.
  static constexpr bool skips_padding = OnHost;

  /// Whether histograms of sparse rows note their empty bins, to leave them alone. A device would wait for the notes.
  static constexpr bool skips_empty_bins = OnHost;

  // An exact sum keeps copies of its words, so that neighbouring terms do not wait for one.
  static constexpr int sum_copies = OnHost ? 2 : 32;
  static constexpr int max_sum_teams = OnHost ? 256 : 1024;

  /// How many of `width` like items one thread takes: a host all, in its vectors, and a device thread one.
  template <int Width>
  static constexpr int vector_width = OnHost ? Width : 1;

  /// Whether kernels work in the host's memory. Rows past the memory budget then go to a file, and otherwise there.
  static constexpr bool shares_host_memory = OnHost;

  /// Whether learning a count from a kernel costs a wait, so that launching for its upper bound is faster.
  static constexpr bool waits_for_counts = !OnHost;
};

template <class Exec>
using Tuning = TuningTable<on_host<Exec>>;

template <class Team>
using TeamTuning = TuningTable<Team::is_host>;

}  // namespace kermes::detail
