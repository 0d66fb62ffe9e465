#pragma once

#include "backend/launch.hpp"
#include "backend/lifetime.hpp"

namespace kermes::detail {

/// Copies the first words of rows, and clears the rest.
struct CopyRowStarts {
  std::uint32_t const* from;
  std::uint32_t* to;
  std::uint32_t from_words, to_words;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t at) const {
    std::uint32_t const row = std::uint32_t(at) / to_words, word = std::uint32_t(at) % to_words;
    to[at] = word < from_words ? from[std::int64_t(row) * from_words + word] : 0;
  }
};

/// Pages of bins that a device keeps in the host's memory. The link between the two sets the pace, so rows travel
/// without their padding, and the next two pages are on their way while the device works on this one.
template <class Exec>
class PinnedPages {
 public:
  static constexpr int buffers = 2;

  PinnedPages(Exec const& exec, std::int64_t rows, std::int64_t page_rows, std::int64_t row_bytes,
              std::int64_t used_bytes)
      : rows_(rows),
        page_rows_(page_rows),
        row_words_(std::uint32_t(row_bytes / 4)),
        used_words_(std::uint32_t(divide_up<std::int64_t>(used_bytes, 4))),
        pinned_(allocate<decltype(pinned_)>(exec, "kermes::paged_bins", rows * used_words_)),
        copiers_{separate_instance(exec), separate_instance(exec)} {
    for (auto& buffer : arrived_) buffer = make_array<std::uint32_t>(exec, "kermes::bin_page", page_rows * used_words_);
  }
  PinnedPages(PinnedPages const&) = delete;
  ~PinnedPages() {
    for (Exec const& copier : copiers_) wait_for(copier);
  }

  /// Queues the keeping of at most a page of rows. All are stored before any is loaded.
  void store(Exec const& exec, std::int64_t first, std::int64_t rows, std::uint8_t const* from) {
    for_each(exec, "kermes::pack_page", rows * used_words_,
             CopyRowStarts{reinterpret_cast<std::uint32_t const*>(from), arrived_[0].data(), row_words_, used_words_});
    copy<PinnedSpace, Memory>(exec, pinned_.data() + first * used_words_, arrived_[0].data(), rows * used_words_);
  }

  void load(Exec const& exec, std::int64_t first, std::uint8_t* to) {
    if (coming_ != first) {
      wait_for(exec);  // it may still be storing
      fetch(turn_, first);
      fetch(1 - turn_, after(first));
    }
    wait_for(copiers_[turn_]);
    for_each(exec, "kermes::unpack_page", rows_from(first) * row_words_,
             CopyRowStarts{arrived_[turn_].data(), reinterpret_cast<std::uint32_t*>(to), used_words_, row_words_});
    wait_for(exec);
    coming_ = after(first);
    fetch(turn_, after(coming_));
    turn_ = 1 - turn_;
  }

 private:
  using Memory = typename Exec::memory_space;

  std::int64_t rows_from(std::int64_t first) const { return std::min(page_rows_, rows_ - first); }
  std::int64_t after(std::int64_t first) const { return first + page_rows_ < rows_ ? first + page_rows_ : 0; }
  void fetch(int buffer, std::int64_t first) {
    copy<Memory, PinnedSpace>(copiers_[buffer], arrived_[buffer].data(), pinned_.data() + first * used_words_,
                              rows_from(first) * used_words_);
  }

  std::int64_t rows_, page_rows_;
  std::uint32_t row_words_, used_words_;
  Kokkos::View<std::uint32_t*, PinnedSpace> pinned_;
  Exec copiers_[buffers];
  Array<std::uint32_t, Exec> arrived_[buffers];
  std::int64_t coming_ = -1;
  int turn_ = 0;
};

}  // namespace kermes::detail
