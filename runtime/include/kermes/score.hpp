#pragma once

#include <string>

namespace kermes {

/// One metric on one set of rows.
struct Score {
  std::string set;
  std::string metric;
  double value = 0;
  bool higher_is_better = false;
};

}  // namespace kermes
