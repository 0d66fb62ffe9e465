#pragma once

#include <string>
#include <vector>

namespace kermes::detail {

/// The known name that `given` may be a misspelling of, or "" if none is close.
std::string nearest_name(std::string const& given, std::vector<std::string> const& known);

/// For the end of a message: "did you mean 'NAME'?", or `otherwise` if no name is close.
std::string suggestion(std::string const& given, std::vector<std::string> const& known, std::string const& otherwise);

/// "a, b, c", cut short with a count after `at_most` names.
std::string listed(std::vector<std::string> const& names, std::size_t at_most = 40);

}  // namespace kermes::detail
