#include "table_checks.hpp"

/// The bits of the first byte choose the flags, and the rest is the file.
extern "C" int LLVMFuzzerTestOneInput(char const* data, std::size_t size) {
  using namespace kermes;
  if (size == 0) return 0;
  std::string_view const bytes(data + 1, size - 1);
  if (bytes.find(':') != std::string_view::npos) return 0;  // LibSVM has its own target
  auto const has = [&](int bit) { return (data[0] >> bit & 1) != 0; };
  detail::TableRequest request;
  request.columns.label = has(0) ? "y" : "-1";
  request.labels = has(1) ? detail::Labels::classes : detail::Labels::numbers;
  if (has(2)) request.columns.group = "0";
  if (has(3)) request.columns.categorical = "1";
  if (has(4)) request.text.header = has(5);
  if (has(7)) request.text.decimal = ',';
  fuzz::check_reading(fuzz::file_with(bytes), request);
  return 0;
}
