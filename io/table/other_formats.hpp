#pragma once

#include <string_view>

namespace kermes::detail {

/// Throws unless a file that starts so is text. For a format that it knows, it says how to convert it.
void require_text(std::string_view start);

}  // namespace kermes::detail
