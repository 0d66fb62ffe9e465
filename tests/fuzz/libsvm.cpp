#include "table_checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(char const* data, std::size_t size) {
  using namespace kermes;
  detail::TableRequest const request;
  fuzz::check_reading(fuzz::file_with({data, size}), request);
  return 0;
}
