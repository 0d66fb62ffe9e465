#include <kermes/sample_buffer.hpp>

#include "backend/sort.hpp"
#include "collectives/combine.hpp"

namespace kermes {
namespace detail {
namespace {

/// Number 0 of a slot is the id; then come the features and the labels.
KOKKOS_INLINE_FUNCTION std::uint64_t number_in(SampleSlots const& slots, std::int64_t slot, std::int64_t number) {
  KOKKOS_ASSERT(slot < slots.capacity && 2 * number + 1 < slots.words_per_slot());
  std::uint64_t const* const word = slots.words + slot * slots.words_per_slot() + 2 * number;
  return (word[0] & 0xffffffff) | word[1] << 32;
}

KOKKOS_INLINE_FUNCTION bool holds_a_row(SampleSlots const& slots, std::int64_t slot) {
  std::uint64_t const last = slots.words[(slot + 1) * slots.words_per_slot() - 1];
  if (last == 0) return false;
  std::uint64_t checksum = 0;
  for (std::int64_t number = 0; number < slots.words_per_slot() / 2; ++number)
    checksum = mix(checksum ^ number_in(slots, slot, number));
  return (last & 0xffffffff) == checksum >> 32;
}

template <class Exec>
Samples<Exec> deal_rows(Exec const& exec, SampleSlots const& slots, Communicator const& ranks) {
  auto const places = make_array<std::int64_t>(exec, "kermes::sample_places", slots.capacity + 1);
  for_each(
      exec, "kermes::find_samples", slots.capacity + 1,
      KOKKOS_LAMBDA(std::int64_t slot) { places(slot) = slot < slots.capacity && holds_a_row(slots, slot); });
  Sorter<Exec> sorter;
  sorter.exclusive_sum(exec, places.data(), slots.capacity + 1);
  std::int64_t const total = to_host(exec, places.data() + slots.capacity, 1)[0];
  std::int64_t const first = total * ranks.rank() / ranks.size();
  std::int64_t const rows = total * (ranks.rank() + 1) / ranks.size() - first;

  auto const x = make_table<double>(exec, "kermes::sample_x", rows, slots.features);
  auto const y = make_table<double>(exec, "kermes::sample_y", rows, slots.outputs);
  auto const ids = make_array<std::int64_t>(exec, "kermes::sample_ids", rows);
  for_each(
      exec, "kermes::copy_samples", slots.capacity, KOKKOS_LAMBDA(std::int64_t slot) {
        std::int64_t const row = places(slot) - first;
        if (row < 0 || row >= rows || places(slot + 1) == places(slot)) return;
        ids(row) = std::int64_t(number_in(slots, slot, 0));
        for (int j = 0; j < slots.features; ++j) x(row, j) = bits_as<double>(number_in(slots, slot, 1 + j));
        for (int k = 0; k < slots.outputs; ++k)
          y(row, k) = bits_as<double>(number_in(slots, slot, 1 + slots.features + k));
      });
  wait_for(exec);
  return {x, y, ids, ranks};
}

}  // namespace
}  // namespace detail

template <class Exec>
SampleBuffer<Exec>::SampleBuffer(Exec const& exec, std::int64_t capacity, int features, int outputs, Communicator ranks,
                                 std::int64_t seed)
    : slots_{nullptr, capacity, features, outputs, detail::Random(seed, 0, detail::Purpose::sample_buffer)},
      ranks_(std::move(ranks)) {
  using namespace detail;
  std::vector<std::int64_t> const mine{capacity, features, outputs, seed};
  std::vector<std::int64_t> largest = mine;
  combine(ranks_, Combine::max, largest.data(), largest.size());
  ranks_.together([&] {
    auto const check = [](char const* name, std::int64_t value, std::int64_t limit) {
      if (value < 1 || value > limit) fail("a SampleBuffer's ", name, " must be from 1 to ", limit, ", not ", value);
    };
    check("capacity", capacity, limits::rows_per_rank);
    check("features", features, limits::features);
    check("outputs", outputs, limits::outputs);
    if (largest != mine) fail("the ranks gave a SampleBuffer different sizes or seeds; give all the same");
    if (ranks_.over_columns().size() > 1) fail("a SampleBuffer needs rows, not columns, split over the ranks");
    using Words = Array<std::int64_t, Exec>;
    words_.reset(new Words(make_array<std::int64_t>(exec, "kermes::samples", capacity * slots_.words_per_slot())),
                 [](Words const* words) {
                   if (Kokkos::is_initialized()) delete words;  // a static buffer may outlive Kokkos
                 });
  });
  slots_.words = reinterpret_cast<std::uint64_t*>(words_->data());
  clear(exec);
}

template <class Exec>
Samples<Exec> SampleBuffer<Exec>::samples(Exec const& exec) const {
  detail::Region const region("kermes::collect_samples");
  detail::DeviceCombiner<Exec> combine(ranks_);
  combine(exec, detail::Combine::max, words_->data(), words_->size());
  return detail::deal_rows(exec, slots_, ranks_);
}

template <class Exec>
void SampleBuffer<Exec>::clear(Exec const& exec) const {
  detail::fill(exec, *words_, 0);
}

#define KERMES_INSTANTIATE(Exec) template class SampleBuffer<Exec>;
KERMES_FOR_EACH_SPACE(KERMES_INSTANTIATE)

}  // namespace kermes
