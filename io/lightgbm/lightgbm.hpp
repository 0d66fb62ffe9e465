#pragma once

#include <kermes/model.hpp>

namespace kermes::detail {

/// Reads the text that LightGBM's save_model writes.
Model from_lightgbm(std::string_view text);

}  // namespace kermes::detail
