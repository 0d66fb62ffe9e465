#pragma once

#include <string>
#include <string_view>

namespace kermes::detail {

enum class ModelFormat { hdf5, xgboost, lightgbm };

/// How much of a file's start `recognize` looks at.
constexpr std::size_t recognized_bytes = 1 << 16;

/// Skips what an editor may put first: a byte-order mark and blank space.
std::string_view content_of(std::string_view bytes);

/// For a file that Kermes cannot read, its Error names the format and what can be done.
ModelFormat recognize(std::string_view bytes);

}  // namespace kermes::detail
