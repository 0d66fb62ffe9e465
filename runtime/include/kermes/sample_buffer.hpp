#pragma once

#include <kermes/dataset.hpp>
#include <kermes/detail/surrogate/sample_slots.hpp>

namespace kermes {

/// Offers rows to a SampleBuffer from inside a kernel. It is trivially copyable, and points into the buffer.
class Sampler {
 public:
  Sampler() = default;

  /// `row` and `labels` are anything with operator[]. Different rows need different ids, over all ranks and steps.
  template <class Row, class Labels>
  KOKKOS_INLINE_FUNCTION void offer(std::int64_t id, Row const& row, Labels const& labels) const {
    slots_.offer(id, row, labels);
  }

 private:
  friend struct detail::Access;
  explicit Sampler(detail::SampleSlots const& slots) : slots_(slots) {}

  detail::SampleSlots slots_;
};

/// This rank's share of what a SampleBuffer holds.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct Samples {
  Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space> x;  // rows by features
  Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space> y;  // rows by outputs
  Kokkos::View<std::int64_t*, typename Exec::memory_space> ids;
  Communicator ranks;

  /// The rows with their ids and ranks, to train on.
  Dataset<Exec> dataset(Exec const& exec) const {
    return Dataset<Exec>(exec, x, y).set_row_ids(ids).set_communicator(ranks);
  }
};

/// Keeps at most `capacity` of the rows that are offered on all ranks, each with the same chance. Which ones depends on
/// their ids and the seed alone. Copies share the memory.
template <class Exec = Kokkos::DefaultExecutionSpace>
class SampleBuffer {
 public:
  /// Collective. Every rank takes 16 (features + outputs) + 24 bytes for each row of the capacity.
  SampleBuffer(Exec const& exec, std::int64_t capacity, int features, int outputs, Communicator ranks = {},
               std::int64_t seed = 0);

  /// For use inside kernels, as long as this buffer or a copy lives.
  Sampler sampler() const { return detail::Access::make<Sampler>(slots_); }

  /// Collective. Waits for the offers queued on `exec`, and deals out a copy of the rows evenly. The buffer keeps them.
  Samples<Exec> samples(Exec const& exec) const;

  /// Queues the emptying of this rank's buffer. Call it on all ranks.
  void clear(Exec const& exec) const;

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::Array<std::int64_t, Exec> const> words_;
  detail::SampleSlots slots_;
  Communicator ranks_;
};

}  // namespace kermes
