#pragma once

#include <algorithm>
#include <atomic>

#include "training/packed_pages.hpp"
#include "training/row_memory.hpp"

namespace kermes::detail {

/// Holds rows of bins. If they pass the budget, they are cut into pages: the first stay in the memory of Exec, and the
/// others come one at a time, from a scratch file to a host or from the host's memory to a device.
template <class Exec>
class BinPages {
 public:
  BinPages() = default;
  /// `coming_bytes` of other row arrays go before the bins.
  BinPages(Exec const& exec, RowMemory<Exec>& memory, std::int64_t rows, RowBits const& bits, std::int64_t coming_bytes)
      : rows_(rows),
        row_bytes_(std::int64_t(bits.size())),
        page_rows_(std::max<std::int64_t>(rows, 1)),
        plain_rows_(rows) {
    constexpr std::int64_t max_page_bytes = 64 << 20, min_page_rows = 1024, list_bytes = 8;
    constexpr int buffers = 1 + (uses_file ? 0 : PackedPages<Exec>::buffers);
    if (memory.has_budget() && row_bytes_ > 0 && rows > min_page_rows &&
        rows * row_bytes_ > memory.left(coming_bytes + rows * list_bytes)) {
      std::int64_t const kept_bytes = uses_file ? row_bytes_ : packed_bytes(bits);
      std::int64_t const page_bytes = std::min(memory.budget() / (4 * buffers), max_page_bytes);
      page_rows_ = std::clamp(page_bytes / row_bytes_, min_page_rows, rows) / 64 * 64;
      buffer_ = make_array<std::uint8_t>(exec, "kermes::bin_page", page_rows_ * row_bytes_);
      memory.spend(page_rows_ * (row_bytes_ + (buffers - 1) * kept_bytes));
      std::int64_t const room = memory.left(coming_bytes + page_rows_ * list_bytes) / kept_bytes;
      resident_pages_ = std::clamp<std::int64_t>(room / page_rows_, 0, count() - uses_file);
      std::int64_t const resident_rows = first_row(int(resident_pages_));
      plain_rows_ = uses_file ? resident_rows : 0;
      if (uses_file)
        file_ = std::make_shared<ScratchFile>(memory.directory(), (rows - resident_rows) * row_bytes_);
      else
        packed_ = std::make_shared<PackedPages<Exec>>(exec, bits, rows, page_rows_, resident_rows);
      memory.spend((resident_rows - plain_rows_) * kept_bytes);
    }
    // One slice more, which a row reads harmlessly if there is no column at all.
    plain_ = make_array<std::uint8_t>(exec, "kermes::bins", plain_rows_ * row_bytes_ + 16);
    memory.spend(plain_rows_ * row_bytes_);
  }

  bool is_paged() const { return plain_rows_ < rows_; }
  int count() const { return int(std::max<std::int64_t>(divide_up(rows_, page_rows_), 1)); }
  std::int64_t first_row(int page) const { return std::min(page * page_rows_, rows_); }

  /// Page 0 comes first. The pages that stay are spread among the others, which travel meanwhile.
  int page_in_turn(int turn) const {
    auto const resident_before = [&](int end) { return divide_up<std::int64_t>(end * resident_pages_, count()); };
    std::int64_t const before = resident_before(turn);
    return int(resident_before(turn + 1) > before ? before : resident_pages_ + turn - before);
  }

  /// Queues the page's transfer. It stays until the next call.
  std::uint8_t* load(Exec const& exec, int page) const {
    std::int64_t const first = first_row(page), end = first_row(page + 1);
    if (end <= plain_rows_) return plain_.data() + first * row_bytes_;
    Region const region("kermes::load_page");
    if (file_) {
      std::int64_t const offset = (first - plain_rows_) * row_bytes_, bytes = (end - first) * row_bytes_;
      file_->read_ahead(end < rows_ ? offset + bytes : 0, page_rows_ * row_bytes_);
      read_on_all_threads(offset, bytes);
    } else {
      packed_->load(exec, first, buffer_.data());
    }
    return buffer_.data();
  }

  /// Calls fill(where to, first row, end row) for parts of these rows, and keeps what it queues.
  template <class Fill>
  void write(Exec const& exec, std::int64_t first, std::int64_t end, Fill const& fill) const {
    if (first < plain_rows_) fill(plain_.data() + first * row_bytes_, first, std::min(end, plain_rows_));
    for (first = std::max(first, plain_rows_); first < end; first += page_rows_) {
      std::int64_t const rows = std::min(page_rows_, end - first);
      fill(buffer_.data(), first, first + rows);
      if (file_)
        file_->check(file_->write((first - plain_rows_) * row_bytes_, rows * row_bytes_, buffer_.data()));
      else
        packed_->store(exec, first, rows, buffer_.data());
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

  std::int64_t rows_ = 0, row_bytes_ = 0, page_rows_ = 1, resident_pages_ = 0;
  std::int64_t plain_rows_ = 0;  // which kernels read where they are kept
  Array<std::uint8_t, Exec> plain_, buffer_;
  std::shared_ptr<ScratchFile> file_;
  std::shared_ptr<PackedPages<Exec>> packed_;
};

}  // namespace kermes::detail
