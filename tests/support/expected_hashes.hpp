#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <kermes/model.hpp>

namespace kermes::test {

/// Compares with tests/runtime/expected_hashes.txt. A failure prints the line that this hash would have there.
inline void expect_hash(std::string const& scenario, std::uint64_t hash) {
  std::ifstream file("tests/runtime/expected_hashes.txt");
  std::string const found = detail::text(scenario, " ", std::hex, hash);
  std::string line;
  while (std::getline(file, line) && line.rfind(scenario + " ", 0) != 0) continue;
  EXPECT_TRUE(line == found) << "new hash: " << found;
}

inline void expect_hash(std::string const& scenario, Model const& model) { expect_hash(scenario, content_hash(model)); }

}  // namespace kermes::test
