#include "cli/output.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <kermes/error.hpp>
#include <system_error>

#include "parameters/number_text.hpp"

namespace kermes::cli {
namespace {

void require_written(bool succeeded) {
  if (!succeeded) detail::fail("cannot write to standard output: ", std::generic_category().message(errno));
}

}  // namespace

Sink::Sink(std::string const& path) {
  if (!path.empty()) file_.emplace(path);
}

void Sink::write(std::string_view text) {
  if (file_) return file_->write(text);
  require_written(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

void Sink::commit() {
  if (file_) return file_->commit();
  require_written(std::fflush(stdout) == 0);
}

void write_all(std::string const& path, std::string const& text, Communicator const& ranks) {
  ranks.together([&] {
    if (ranks.rank() != 0) return;
    Sink sink(path);
    sink.write(text);
    sink.commit();
  });
}

std::string csv_cell(std::string const& text) {
  bool const like_formula = text.find_first_of("=+-@\t\r") == 0 && !detail::number_from<double>(text);
  std::string const cell = like_formula ? "'" + text : text;
  bool const plain = !cell.empty() && cell.find_first_of(",\"\r\n#") == std::string::npos;
  return plain ? cell : detail::text(std::quoted(cell, '"', '"'));
}

std::string printable(std::string const& text) {
  std::string line = text;
  std::replace_if(
      line.begin(), line.end(), [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }, ' ');
  return line;
}

}  // namespace kermes::cli
