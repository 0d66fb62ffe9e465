#pragma once

#include <kermes/detail/backend/platform.hpp>

// A packed row of bins keeps only those low bits of each byte that some bin needs. It takes whole bytes.
namespace kermes::detail {

/// Four adjacent bytes of a row: where they begin in the packed row, and how many bits each keeps.
struct alignas(8) PackedWord {
  std::uint32_t first_bit;
  std::uint8_t bits[4];
};

struct RowPacking {
  PackedWord const* words;
  std::uint32_t row_words, packed_bytes;

  struct Place {
    PackedWord word;
    std::int64_t first;  // of the two packed words that may hold its bits
    std::uint32_t shift;
  };

  KOKKOS_FORCEINLINE_FUNCTION Place place_of(std::int64_t at) const {
    PackedWord const word = words[std::uint32_t(at) % row_words];
    std::int64_t const bit = std::int64_t(std::uint32_t(at) / row_words) * packed_bytes * 8 + word.first_bit;
    return {word, bit >> 5, std::uint32_t(bit & 31)};
  }
};

/// An item is a word of the rows. `packed` starts as zeros, and has two words to spare.
struct PackRows {
  RowPacking packing;
  std::uint32_t const* rows;
  std::uint32_t* packed;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t at) const {
    auto const [word, first, shift] = packing.place_of(at);
    std::uint64_t bits = 0;
    for (int byte = 3; byte >= 0; --byte)
      bits = bits << word.bits[byte] | (rows[at] >> 8 * byte & ((1U << word.bits[byte]) - 1));
    bits <<= shift;
    if (auto const low = std::uint32_t(bits)) Kokkos::atomic_or(packed + first, low);
    if (auto const high = std::uint32_t(bits >> 32)) Kokkos::atomic_or(packed + first + 1, high);
  }
};

struct UnpackRows {
  RowPacking packing;
  std::uint32_t const* packed;
  std::uint32_t* rows;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t at) const {
    auto const [word, first, shift] = packing.place_of(at);
    auto bits = std::uint32_t((packed[first] | std::uint64_t(packed[first + 1]) << 32) >> shift);
    std::uint32_t bytes = 0;
    for (int byte = 0; byte < 4; bits >>= word.bits[byte++])
      bytes |= (bits & ((1U << word.bits[byte]) - 1)) << 8 * byte;
    rows[at] = bytes;
  }
};

}  // namespace kermes::detail
