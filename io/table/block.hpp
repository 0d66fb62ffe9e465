#pragma once

#include <cmath>
#include <kermes/matrix.hpp>
#include <memory>

namespace kermes::detail {

/// The numbers from `begin` up to, but without, `end`.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool holds(std::int64_t i) const { return i >= begin && i < end; }

  /// One of `parts` nearly equal pieces.
  Span share(std::int64_t part, std::int64_t parts) const {
    auto const border = [&](std::int64_t k) { return begin + size() / parts * k + size() % parts * k / parts; };
    return {border(part), border(part + 1)};
  }
};

inline int size_of(Number type) { return type == Number::float32 || type == Number::int32 ? 4 : 8; }

/// Rows of numbers in host memory, left uninitialised so that the thread that fills a page owns it.
class Block {
 public:
  Block() = default;
  Block(Number type, std::int64_t rows, std::int64_t columns = 1);

  explicit operator bool() const { return bytes_ != nullptr; }
  Number type() const { return type_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::size_t size_in_bytes() const { return rows_ * columns_ * item_size(); }

  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(bytes_.get());
  }

  // For floating-point blocks.
  double get(std::int64_t i) const { return type_ == Number::float32 ? data<float>()[i] : data<double>()[i]; }
  void set(std::int64_t i, double value) {
    if (type_ == Number::float64)
      data<double>()[i] = value;
    else
      data<float>()[i] = float(value);
  }

  /// Copies rows to an earlier place.
  void move_rows(Span from, std::int64_t to);
  void keep_first_rows(std::int64_t rows) { rows_ = rows; }

 private:
  std::size_t item_size() const { return size_of(type_); }

  Number type_ = Number::float32;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::unique_ptr<char[]> bytes_;
};

}  // namespace kermes::detail
