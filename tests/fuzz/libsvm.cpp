#include "table_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(char const* data, std::size_t size) {
  using namespace kermes;
  // Against a known schema, since a legal index of 16 million would spend the memory cap on describing features.
  static detail::Schema const known{std::vector<Feature>(50), {}, {}};
  detail::TableRequest request;
  request.known = &known;
  fuzz::check_reading(fuzz::file_with({data, size}), request);
  return 0;
}
