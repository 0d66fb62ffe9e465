#pragma once

#include "backend/launch.hpp"

// A radix sort and a scan for any backend: each thread works through one block in order.
namespace kermes::detail {

template <class Key>
struct Pairs {
  Key* keys;
  std::uint32_t* values;  // may be null

  KOKKOS_FORCEINLINE_FUNCTION void put(std::int64_t at, Pairs const& from, std::int64_t i) const {
    keys[at] = from.keys[i];
    if (values) values[at] = from.values[i];
  }
};

/// Lays out a second copy of the pairs in `storage`, followed by `extra_bytes` at `*extra`.
template <class Exec, class Key>
Pairs<Key> spare_pairs(Exec const& exec, Array<char, Exec>& storage, Pairs<Key> pairs, std::int64_t count,
                       std::size_t extra_bytes, char** extra) {
  auto const padded = std::size_t(divide_up<std::int64_t>(count, 64) * 64);
  std::size_t const key_bytes = padded * sizeof(Key), value_bytes = pairs.values ? padded * 4 : 0;
  make_room(exec, "kermes::sort_storage", storage, key_bytes + value_bytes + extra_bytes);
  if (extra) *extra = storage.data() + key_bytes + value_bytes;
  return {reinterpret_cast<Key*>(storage.data()),
          pairs.values ? reinterpret_cast<std::uint32_t*>(storage.data() + key_bytes) : nullptr};
}

struct Blocks {
  std::int64_t items, count;

  template <class Exec>
  Blocks(Exec const& exec, std::int64_t item_count)
      : items(item_count),
        count(min<std::int64_t>(divide_up<std::int64_t>(items, on_host<Exec> ? 16384 : 1024),
                                on_host<Exec> ? exec.concurrency() : 4096)) {}

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t begin(std::int64_t block) const { return items * block / count; }
};

KOKKOS_INLINE_FUNCTION void scan_in_order(std::uint64_t* values, std::int64_t begin, std::int64_t end,
                                          std::uint64_t sum) {
  for (std::int64_t i = begin; i < end; ++i) {
    std::uint64_t const value = values[i];
    values[i] = sum;
    sum += value;
  }
}

template <class Exec>
void scan_by_blocks(Exec const& exec, std::uint64_t* values, Blocks blocks, std::uint64_t* totals) {
  for_each(
      exec, "kermes::scan_totals", blocks.count, KOKKOS_LAMBDA(std::int64_t block) {
        std::uint64_t total = 0;
        for (std::int64_t i = blocks.begin(block), end = blocks.begin(block + 1); i < end; ++i) total += values[i];
        totals[block] = total;
      });
  for_each(
      exec, "kermes::scan_blocks", blocks.count, KOKKOS_LAMBDA(std::int64_t block) {
        std::uint64_t before = 0;
        for (std::int64_t earlier = 0; earlier < block; ++earlier) before += totals[earlier];
        scan_in_order(values, blocks.begin(block), blocks.begin(block + 1), before);
      });
}

template <class Exec>
void scan_exclusively(Exec const& exec, Array<char, Exec>& storage, std::uint64_t* values, std::int64_t count) {
  Blocks const blocks(exec, count);
  make_room(exec, "kermes::sort_storage", storage, blocks.count * sizeof *values);
  scan_by_blocks(exec, values, blocks, reinterpret_cast<std::uint64_t*>(storage.data()));
}

constexpr int radix_bits = 8, radix = 1 << radix_bits;

template <class Exec, class Key>
void sort_pairs(Exec const& exec, Array<char, Exec>& storage, Pairs<Key> pairs, std::int64_t count, int bits) {
  Blocks const blocks(exec, count), counter_blocks(exec, blocks.count * radix);
  char* extra = nullptr;
  Pairs<Key> from = pairs;
  Pairs<Key> to = spare_pairs(exec, storage, pairs, count, (counter_blocks.items + counter_blocks.count) * 8, &extra);
  auto* const places = reinterpret_cast<std::uint64_t*>(extra);
  for (int shift = 0; shift < bits; shift += radix_bits) {
    Key const mask = (Key(1) << min(radix_bits, bits - shift)) - 1;
    for_each(
        exec, "kermes::count_digits", blocks.count, KOKKOS_LAMBDA(std::int64_t block) {
          std::uint32_t counts[radix] = {};
          for (std::int64_t i = blocks.begin(block), end = blocks.begin(block + 1); i < end; ++i)
            ++counts[from.keys[i] >> shift & mask];
          for (int digit = 0; digit < radix; ++digit) places[digit * blocks.count + block] = counts[digit];
        });
    scan_by_blocks(exec, places, counter_blocks, places + counter_blocks.items);
    for_each(
        exec, "kermes::place_by_digit", blocks.count, KOKKOS_LAMBDA(std::int64_t block) {
          std::int64_t next[radix];
          for (int digit = 0; digit < radix; ++digit) next[digit] = std::int64_t(places[digit * blocks.count + block]);
          for (std::int64_t i = blocks.begin(block), end = blocks.begin(block + 1); i < end; ++i)
            to.put(next[from.keys[i] >> shift & mask]++, from, i);
        });
    std::swap(from, to);
  }
  if (from.keys != pairs.keys)
    for_each(
        exec, "kermes::copy_sorted", count, KOKKOS_LAMBDA(std::int64_t i) { pairs.put(i, from, i); });
}

template <class Key>
KOKKOS_INLINE_FUNCTION void sort_by_insertion(Pairs<Key> pairs, Pairs<Key> spare, std::int64_t begin,
                                              std::int64_t end) {
  for (std::int64_t i = begin + 1; i < end; ++i) {
    spare.put(begin, pairs, i);
    std::int64_t at = i;
    for (; at > begin && pairs.keys[at - 1] > spare.keys[begin]; --at) pairs.put(at, pairs, at - 1);
    pairs.put(at, spare, begin);
  }
}

template <class Key>
KOKKOS_INLINE_FUNCTION void sort_alone(Pairs<Key> pairs, Pairs<Key> spare, std::int64_t begin, std::int64_t end) {
  if (end - begin <= 48) return sort_by_insertion(pairs, spare, begin, end);
  Key differing = 0;
  for (std::int64_t i = begin; i < end; ++i) differing |= pairs.keys[i] ^ pairs.keys[begin];
  bool in_spare = false;
  for (int shift = 0; shift < int(8 * sizeof(Key)); shift += radix_bits) {
    if ((differing >> shift) % radix == 0) continue;
    Pairs<Key> const from = in_spare ? spare : pairs, to = in_spare ? pairs : spare;
    std::uint64_t next[radix] = {};
    for (std::int64_t i = begin; i < end; ++i) ++next[(from.keys[i] >> shift) % radix];
    scan_in_order(next, 0, radix, begin);
    for (std::int64_t i = begin; i < end; ++i) to.put(std::int64_t(next[(from.keys[i] >> shift) % radix]++), from, i);
    in_spare = !in_spare;
  }
  for (std::int64_t i = begin; in_spare && i < end; ++i) pairs.put(i, spare, i);
}

template <class Exec, class Key>
void sort_pairs_in_segments(Exec const& exec, Array<char, Exec>& storage, Pairs<Key> pairs, std::int64_t count,
                            std::int64_t const* offsets, std::int64_t segments) {
  Pairs<Key> const spare = spare_pairs(exec, storage, pairs, count, 0, nullptr);
  for_each(
      exec, "kermes::sort_segments", segments,
      KOKKOS_LAMBDA(std::int64_t segment) { sort_alone(pairs, spare, offsets[segment], offsets[segment + 1]); });
}

}  // namespace kermes::detail
