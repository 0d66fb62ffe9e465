#pragma once

#include <cstdint>
#include <kermes/detail/backend/annotations.hpp>

// The numbers of these enumerators are stored in model files.
namespace kermes {

/// How a row's margins become its values.
enum class Link : std::uint8_t {
  identity = 0,
  sigmoid = 1,
  exp = 2,
  softmax = 3,
  argmax = 4,         // one value: the index of the first largest margin
  step = 5,           // 1 where the margin is positive, else 0
  sorted = 6,         // the margins in ascending order
  expectiles = 7,     // the first margin, then a running sum of 1e-6 + softplus
  softplus = 8,       // log(1 + exp(margin))
  signed_square = 9,  // margin * |margin|
};

enum class Transform : std::uint8_t { none = 0, log = 1, asinh = 2 };

/// The trees see transform((raw - offset) / scale), worked out in double.
struct Scaling {
  Transform transform = Transform::none;
  double offset = 0;
  double scale = 1;

  /// Whether it changes no value.
  KERMES_HOST_DEVICE bool is_identity() const { return transform == Transform::none && offset == 0 && scale == 1; }
};

}  // namespace kermes
