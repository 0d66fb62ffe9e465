#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/lifetime.hpp"
#include "backend/pinned_bytes.hpp"
#include "binning/pack_rows.hpp"

namespace kermes::detail {

/// How many bits each byte of a row of bins needs.
using RowBits = std::vector<std::uint8_t>;

inline std::int64_t packed_bytes(RowBits const& bits) {
  return divide_up<std::int64_t>(std::accumulate(bits.begin(), bits.end(), std::int64_t(0)), 8);
}

/// A device's pages of bins: the first in its own memory, and the others in the host's. The link between the two sets
/// the pace, so all are packed, and the next two are on their way while the device works on this one.
template <class Exec>
class PackedPages {
 public:
  static constexpr int buffers = 2;

  /// `page_rows` is a multiple of 4, so that a page begins at a word. `resident_rows` are whole pages, or all rows.
  PackedPages(Exec const& exec, RowBits const& bits, std::int64_t rows, std::int64_t page_rows,
              std::int64_t resident_rows)
      : rows_(rows),
        page_rows_(page_rows),
        resident_rows_(resident_rows),
        words_(to_device(exec, "kermes::packed_words", words_of(bits))),
        packing_{words_.data(), std::uint32_t(words_.size()), std::uint32_t(packed_bytes(bits))},
        resident_(make_array<std::uint32_t>(exec, "kermes::bins", words_for(resident_rows))),
        pinned_("kermes::paged_bins", bytes_of(rows - resident_rows)),
        worker_(exec),
        copiers_{separate_instance(exec), separate_instance(exec)} {
    for (auto& buffer : arrived_) buffer = make_array<std::uint32_t>(exec, "kermes::bin_page", words_for(page_rows));
    fill(exec, resident_, 0);
  }
  PackedPages(PackedPages const&) = delete;
  ~PackedPages() {
    wait_for(worker_);
    for (Exec const& copier : copiers_) wait_for(copier);
  }

  /// Queues the keeping of at most a page of rows. All are stored before any is loaded.
  void store(Exec const& exec, std::int64_t first, std::int64_t rows, std::uint8_t const* from) {
    fill(exec, arrived_[0], 0);
    for_each(exec, "kermes::pack_page", rows * packing_.row_words,
             PackRows{packing_, reinterpret_cast<std::uint32_t const*>(from), arrived_[0].data()});
    std::int64_t const staying = std::clamp<std::int64_t>(resident_rows_ - first, 0, rows);
    if (staying > 0) copy<Memory, Memory>(exec, row(resident_, first), row(arrived_[0], 0), bytes_of(staying));
    if (staying < rows)
      copy<PinnedBytes::Space, Memory>(exec, row(pinned_, first + staying - resident_rows_), row(arrived_[0], staying),
                                       bytes_of(rows - staying));
  }

  /// Queues the unpacking of the page that begins at row `first`.
  void load(Exec const& exec, std::int64_t first, std::uint8_t* to) {
    if (first < resident_rows_) return unpack(exec, resident_.data() + bytes_of(first) / 4, first, to);
    if (coming_ != first) {
      wait_for(exec);  // it may still be storing
      fetch(turn_, first);
      fetch(1 - turn_, after(first));
    }
    wait_for(copiers_[turn_]);
    unpack(exec, arrived_[turn_].data(), first, to);
    wait_for(exec);
    coming_ = after(first);
    fetch(turn_, after(coming_));
    turn_ = 1 - turn_;
  }

 private:
  using Memory = typename Exec::memory_space;

  static std::vector<PackedWord> words_of(RowBits const& bits) {
    std::vector<PackedWord> words(bits.size() / 4);
    for (std::uint32_t byte = 0, bit = 0; byte < bits.size(); bit += bits[byte++]) {
      if (byte % 4 == 0) words[byte / 4].first_bit = bit;
      words[byte / 4].bits[byte % 4] = bits[byte];
    }
    return words;
  }

  std::int64_t bytes_of(std::int64_t rows) const { return rows * packing_.packed_bytes; }
  std::int64_t words_for(std::int64_t rows) const { return bytes_of(rows) / 4 + 2; }
  template <class View>
  char* row(View const& packed, std::int64_t number) const {
    return reinterpret_cast<char*>(packed.data()) + bytes_of(number);
  }
  std::int64_t rows_from(std::int64_t first) const { return std::min(page_rows_, rows_ - first); }
  std::int64_t after(std::int64_t first) const {
    return first + page_rows_ < rows_ ? first + page_rows_ : resident_rows_;
  }

  void fetch(int buffer, std::int64_t first) {
    copy<Memory, PinnedBytes::Space>(copiers_[buffer], row(arrived_[buffer], 0), row(pinned_, first - resident_rows_),
                                     bytes_of(rows_from(first)));
  }
  void unpack(Exec const& exec, std::uint32_t const* packed, std::int64_t first, std::uint8_t* to) const {
    for_each(exec, "kermes::unpack_page", rows_from(first) * packing_.row_words,
             UnpackRows{packing_, packed, reinterpret_cast<std::uint32_t*>(to)});
  }

  std::int64_t rows_, page_rows_, resident_rows_;
  Array<PackedWord, Exec> words_;
  RowPacking packing_;
  Array<std::uint32_t, Exec> resident_, arrived_[buffers];
  PinnedBytes pinned_;
  Exec worker_, copiers_[buffers];
  std::int64_t coming_ = -1;
  int turn_ = 0;
};

}  // namespace kermes::detail
