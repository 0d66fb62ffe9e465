#pragma once

#include <algorithm>
#include <utility>

#include "arrays/sources.hpp"

namespace kermes::detail {

/// Reads some columns of a source, as they are stored, a piece of the rows at a time.
template <class T>
class SourceReader {
 public:
  SourceReader(ArrayFile& file, Source const& source) : file_(file), source_(source) {}

  /// Calls take(row, column from 0, member, number) for each cell, until `stop()` holds after a piece.
  template <class Take, class Stop>
  void read(Span rows, Take const& take, Stop const& stop) {
    constexpr std::int64_t piece_size = 1 << 18;
    auto const members = std::int64_t(source_.variable->members.size());
    std::int64_t const step = std::max<std::int64_t>(1, piece_size / (source_.placement.components * members));
    while (rows.size() > 0 && !stop()) {
      Box const box = first_box(source_.placement.grid, {rows.begin, std::min(rows.begin + step, rows.end)});
      load(box);
      Shape index(box.count.size());
      std::int64_t base = 0;
      for (std::int64_t const end = rows.begin + size_of(box.count); rows.begin < end; ++rows.begin) {
        for (std::size_t j = 0; j < cells_.size(); ++j)
          take(rows.begin, std::int64_t(j), cells_[j].member, numbers_[base + cells_[j].offset]);
        for (std::size_t axis = index.size(); axis-- > 0;) {
          base += strides_[axis];
          if (++index[axis] < box.count[axis]) break;
          base -= strides_[axis] * std::exchange(index[axis], 0);
        }
      }
    }
  }

 private:
  struct Cell {
    std::int64_t offset, member;
  };

  /// Reads what a box of the grid needs of the variable, and notes where each row and column lies in it.
  void load(Box const& rows) {
    Variable const& variable = *source_.variable;
    std::vector<int> const& axes = source_.placement.axes;
    auto const members = std::int64_t(variable.members.size());
    Box box{Shape(axes.size()), variable.shape};
    Shape own_strides(axes.size());
    strides_.assign(rows.count.size(), 0);
    std::int64_t size = members;
    for (std::size_t axis = axes.size(); axis-- > 0;) {
      own_strides[axis] = size;
      if (axes[axis] != Placement::component) {
        box.start[axis] = rows.start[axes[axis]];
        box.count[axis] = rows.count[axes[axis]];
        strides_[axes[axis]] = size;
      }
      size *= box.count[axis];
    }
    cells_.clear();
    for (std::int64_t column = source_.columns.begin; column < source_.columns.end; ++column) {
      Cell cell{column % members, column % members};
      std::int64_t component = column / members;
      for (std::size_t axis = axes.size(); axis-- > 0;) {
        if (axes[axis] != Placement::component) continue;
        cell.offset += component % variable.shape[axis] * own_strides[axis];
        component /= variable.shape[axis];
      }
      cells_.push_back(cell);
    }
    numbers_.resize(size);
    file_.read(variable, box, numbers_.data());
  }

  ArrayFile& file_;
  Source const& source_;
  std::vector<T> numbers_;
  Shape strides_;  // for each axis of the grid
  std::vector<Cell> cells_;
};

}  // namespace kermes::detail
