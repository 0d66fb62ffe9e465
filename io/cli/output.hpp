#pragma once

#include <kermes/communicator.hpp>
#include <optional>

#include "files/files.hpp"

namespace kermes::cli {

/// A file that appears whole or not at all, or with no path, standard output.
class Sink {
 public:
  explicit Sink(std::string const& path);
  void write(std::string_view text);
  void commit();

 private:
  std::optional<detail::AtomicFile> file_;
};

/// Rank 0 writes, and all get its Error.
void write_all(std::string const& path, std::string const& text, Communicator const& ranks);

/// A user's text as one CSV cell, which a spreadsheet will not run as a formula.
std::string csv_cell(std::string const& text);

/// A user's text on one line, with nothing that a terminal would obey.
std::string printable(std::string const& text);

}  // namespace kermes::cli
