#include <cstdlib>
#include <kermes/parameters.hpp>

#include "parameters/number_text.hpp"

/// Each line is a setting. Whatever is accepted must be recorded in a form that reads back the same.
extern "C" int LLVMFuzzerTestOneInput(char const* data, std::size_t size) {
  kermes::Parameters parameters;
  try {
    for (std::string const& line : kermes::detail::split_list({data, size}, '\n'))
      parameters.set(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
    validate(parameters);
  } catch (kermes::Error const&) {
    return 0;
  }
  kermes::Parameters again;
  for (auto const& [name, value] : recorded(parameters)) again.set(name, value);
  if (recorded(again) != recorded(parameters)) std::abort();
  return 0;
}
