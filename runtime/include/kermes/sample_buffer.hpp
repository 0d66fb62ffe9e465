#pragma once

#include <kermes/dataset.hpp>
#include <kermes/numerics/random.hpp>

namespace kermes {
namespace detail {

/// A row's id chooses its slot and its priority. Each word of a slot holds a priority above 32 bits of the row, and
/// keeps the largest that it is offered. So the row of highest priority wins them all, in any order and with no lock.
/// The last word is a checksum, which shows when rows of equal priority have mingled.
struct SampleSlots {
  std::uint64_t* words = nullptr;
  std::int64_t capacity = 0;
  std::int32_t features = 0;
  std::int32_t outputs = 0;
  Random random;

  KOKKOS_FUNCTION std::int64_t words_per_slot() const { return 2 * (std::int64_t(features) + outputs + 1) + 1; }
};

}  // namespace detail

/// Offers rows to a SampleBuffer from inside a kernel. It is trivially copyable, and points into the buffer.
class Sampler {
 public:
  Sampler() = default;
  explicit Sampler(detail::SampleSlots const& slots) : slots_(slots) {}

  /// `row` and `labels` are anything with operator[]. Different rows need different ids, over all ranks and steps.
  template <class Row, class Labels>
  KOKKOS_INLINE_FUNCTION void offer(std::int64_t id, Row const& row, Labels const& labels) const {
    if (slots_.capacity == 0) return;
    std::uint64_t const hash = slots_.random.bits(id);
    std::uint64_t const priority = (hash >> 33 | 1) << 32;
    std::uint64_t* word = slots_.words + ((hash & 0xffffffff) * slots_.capacity >> 32) * slots_.words_per_slot();
    if (*static_cast<std::uint64_t const volatile*>(word) > (priority | 0xffffffff)) return;

    std::uint64_t checksum = 0;
    auto const put_half = [&](std::uint64_t half) { Kokkos::atomic_fetch_max(word++, priority | half); };
    auto const put = [&](std::uint64_t bits) {
      put_half(bits & 0xffffffff);
      put_half(bits >> 32);
      checksum = detail::mix(checksum ^ bits);
    };
    put(id);
    for (int j = 0; j < slots_.features; ++j) put(detail::bits_as<std::uint64_t>(double(row[j])));
    for (int k = 0; k < slots_.outputs; ++k) put(detail::bits_as<std::uint64_t>(double(labels[k])));
    put_half(checksum >> 32);
  }

 private:
  detail::SampleSlots slots_;
};

/// This rank's share of what a SampleBuffer holds.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct Samples {
  detail::Table<double, Exec> x;  // rows by features
  detail::Table<double, Exec> y;  // rows by outputs
  detail::Array<std::int64_t, Exec> ids;
  Communicator ranks;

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
  Sampler sampler() const { return Sampler(slots_); }

  /// Collective. Waits for the offers queued on `exec`, and deals out a copy of the rows evenly. The buffer keeps them.
  Samples<Exec> samples(Exec const& exec) const;

  /// Queues the emptying of this rank's buffer. Call it on all ranks.
  void clear(Exec const& exec) const;

 private:
  std::shared_ptr<detail::Array<std::int64_t, Exec> const> words_;
  detail::SampleSlots slots_;
  Communicator ranks_;
};

}  // namespace kermes
