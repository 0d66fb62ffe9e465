#pragma once

#include <kermes/detail/numerics/random.hpp>

namespace kermes::detail {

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

  template <class Row, class Labels>
  KOKKOS_INLINE_FUNCTION void offer(std::int64_t id, Row const& row, Labels const& labels) const {
    if (capacity == 0) return;
    std::uint64_t const hash = random.bits(id);
    std::uint64_t const priority = (hash >> 33 | 1) << 32;
    std::uint64_t* word = words + ((hash & 0xffffffff) * capacity >> 32) * words_per_slot();
    if (*static_cast<std::uint64_t const volatile*>(word) > (priority | 0xffffffff)) return;

    std::uint64_t checksum = 0;
    auto const put_half = [&](std::uint64_t half) { Kokkos::atomic_fetch_max(word++, priority | half); };
    auto const put = [&](std::uint64_t bits) {
      put_half(bits & 0xffffffff);
      put_half(bits >> 32);
      checksum = mix(checksum ^ bits);
    };
    put(id);
    for (int j = 0; j < features; ++j) put(bits_as<std::uint64_t>(double(row[j])));
    for (int k = 0; k < outputs; ++k) put(bits_as<std::uint64_t>(double(labels[k])));
    put_half(checksum >> 32);
  }
};

}  // namespace kermes::detail
