#include "lightgbm/lightgbm.hpp"

#include <cstdlib>

/// Whatever is accepted must be a valid model, which `from_bytes` checks.
extern "C" int LLVMFuzzerTestOneInput(char const* data, std::size_t size) {
  kermes::Model model;
  try {
    model = kermes::detail::from_lightgbm({data, size});
  } catch (kermes::Error const&) {
    return 0;
  }
  if (content_hash(kermes::from_bytes(to_bytes(model))) != content_hash(model)) std::abort();
  return 0;
}
