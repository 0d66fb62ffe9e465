#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "training/pinned_pages.hpp"
#include "training/row_memory.hpp"

namespace kermes::detail {

/// Holds rows of bins. If they pass the budget, they are cut into pages: the first stay in the memory of Exec, and the
/// others come one at a time, from a scratch file to a host or from the host's memory to a device.
template <class Exec>
class BinPages {
 public:
  BinPages() = default;
  /// After `used_bytes`, a row is padding. `coming_bytes` of other row arrays go before the bins.
  BinPages(Exec const& exec, RowMemory<Exec>& memory, std::int64_t rows, std::int64_t row_bytes,
           std::int64_t used_bytes, std::int64_t coming_bytes)
      : rows_(rows), row_bytes_(row_bytes), page_rows_(std::max<std::int64_t>(rows, 1)), resident_rows_(rows) {
    constexpr std::int64_t max_page_bytes = 64 << 20, min_page_rows = 1024, list_bytes = 8;
    constexpr int buffers = 1 + (uses_file ? 0 : PinnedPages<Exec>::buffers);
    if (memory.has_budget() && row_bytes > 0 && rows > min_page_rows &&
        rows * row_bytes > memory.left(coming_bytes + rows * list_bytes)) {
      page_rows_ =
          std::clamp(std::min(memory.budget() / (4 * buffers), max_page_bytes) / row_bytes, min_page_rows, rows);
      buffer_ = make_array<std::uint8_t>(exec, "kermes::bin_page", page_rows_ * row_bytes);
      memory.spend(page_rows_ * (row_bytes + (buffers - 1) * used_bytes));
      std::int64_t const room = memory.left(coming_bytes + page_rows_ * list_bytes) / row_bytes;
      resident_rows_ = std::clamp<std::int64_t>(room, 0, rows - 1) / page_rows_ * page_rows_;
      if (uses_file)
        file_ = std::make_shared<ScratchFile>(memory.directory(), (rows - resident_rows_) * row_bytes);
      else
        pinned_ = std::make_shared<PinnedPages<Exec>>(exec, rows - resident_rows_, page_rows_, row_bytes, used_bytes);
    }
    // One slice more, which a row reads harmlessly if there is no column at all.
    resident_ = make_array<std::uint8_t>(exec, "kermes::bins", resident_rows_ * row_bytes + 16);
    memory.spend(resident_rows_ * row_bytes);
    std::int64_t const all = count(), staying = resident_rows_ / page_rows_;
    order_.resize(all);
    for (std::int64_t turn = 0, stayed = 0; turn < all; ++turn)
      order_[turn] = int(stayed * all < (turn + 1) * staying ? stayed++ : staying + turn - stayed);
  }

  bool is_paged() const { return resident_rows_ < rows_; }
  int count() const { return int(std::max<std::int64_t>(divide_up(rows_, page_rows_), 1)); }
  std::int64_t first_row(int page) const { return std::min(page * page_rows_, rows_); }
  /// Page 0 comes first. The pages that stay are spread among the others, which travel meanwhile.
  std::vector<int> const& order() const { return order_; }

  /// Queues the page's transfer. It stays until the next call.
  std::uint8_t* load(Exec const& exec, int page) const {
    std::int64_t const first = first_row(page), end = first_row(page + 1);
    if (end <= resident_rows_) return resident_.data() + first * row_bytes_;
    Region const region("kermes::load_page");
    std::int64_t const offset = (first - resident_rows_) * row_bytes_, bytes = (end - first) * row_bytes_;
    if (file_) {
      file_->read_ahead(end < rows_ ? offset + bytes : 0, page_rows_ * row_bytes_);
      read_on_all_threads(offset, bytes);
    } else {
      pinned_->load(exec, first - resident_rows_, buffer_.data());
    }
    return buffer_.data();
  }

  /// Calls fill(where to, first row, end row) for parts of these rows, and keeps what it queues.
  template <class Fill>
  void write(Exec const& exec, std::int64_t first, std::int64_t end, Fill const& fill) const {
    if (first < resident_rows_) fill(resident_.data() + first * row_bytes_, first, std::min(end, resident_rows_));
    for (first = std::max(first, resident_rows_); first < end; first += page_rows_) {
      std::int64_t const rows = std::min(page_rows_, end - first), offset = (first - resident_rows_) * row_bytes_;
      fill(buffer_.data(), first, first + rows);
      if (file_)
        file_->check(file_->write(offset, rows * row_bytes_, buffer_.data()));
      else
        pinned_->store(exec, first - resident_rows_, rows, buffer_.data());
    }
  }

 private:
  static constexpr bool uses_file = Tuning<Exec>::shares_host_memory;

  void read_on_all_threads(std::int64_t offset, std::int64_t bytes) const {
    constexpr std::int64_t piece = 1 << 18;
    std::atomic<int> error{0};
    for_each(Kokkos::DefaultHostExecutionSpace(), "kermes::read_page", divide_up(bytes, piece), [&](std::int64_t i) {
      if (int const found =
              file_->read(offset + i * piece, std::min(piece, bytes - i * piece), buffer_.data() + i * piece))
        error = found;
    });
    file_->check(error);
  }

  std::int64_t rows_ = 0, row_bytes_ = 0, page_rows_ = 1, resident_rows_ = 0;
  std::vector<int> order_{0};
  Array<std::uint8_t, Exec> resident_, buffer_;
  std::shared_ptr<ScratchFile> file_;
  std::shared_ptr<PinnedPages<Exec>> pinned_;
};

}  // namespace kermes::detail
