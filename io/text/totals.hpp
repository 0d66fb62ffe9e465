#pragma once

#include "text/layout.hpp"

namespace kermes::detail {

/// Throws if the last row starts with a word such as Total, and no other row does. It is collective.
void refuse_totals(TextFile const& file, std::vector<Part> const& parts, LineRules const& rules, Layout const& layout,
                   TableRequest const& request);

}  // namespace kermes::detail
