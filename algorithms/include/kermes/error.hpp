#pragma once

#include <kermes/version.h>

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace kermes {

/// The one exception that Kermes throws. Its message names the argument, the value and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Joins the parts, whatever locale the host has set.
template <class... Parts>
std::string text(Parts const&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class... Parts>
[[noreturn]] void fail(Parts const&... parts) {
  throw Error(text(parts...));
}

}  // namespace detail
}  // namespace kermes
