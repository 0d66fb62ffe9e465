#pragma once

namespace kermes {

/// The first and second derivative of one row's loss with respect to one margin.
struct alignas(8) Gradient {
  float g;
  float h;
};

}  // namespace kermes
