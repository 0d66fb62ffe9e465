#pragma once

#include <string_view>

namespace kermes::detail {

inline bool is_ranking(std::string_view objective) { return objective.substr(0, 5) == "rank:"; }

}  // namespace kermes::detail
