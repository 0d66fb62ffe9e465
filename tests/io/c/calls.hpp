#pragma once

#include <kermes/kermes.h>

#include "io/models/support.hpp"

namespace kermes::model_tests {

using Owned = std::unique_ptr<kermes_model, void (*)(kermes_model*)>;
constexpr int rows = 300;

#define EXPECT_OK(call) EXPECT_EQ(call, KERMES_OK) << kermes_last_error()
#define EXPECT_FAILS(call, text)  \
  EXPECT_EQ(call, KERMES_FAILED); \
  EXPECT_THAT(kermes_last_error(), testing::HasSubstr(text))

inline kermes_array array_of(void const* values, int columns, kermes_type type = KERMES_DOUBLE) {
  return {values, rows, columns, 0, 0, type, KERMES_HOST, {}, {}};
}

inline Owned loaded(std::string const& path) {
  kermes_model* model = nullptr;
  EXPECT_OK(kermes_load(path.c_str(), nullptr, &model));
  return {model, kermes_free};
}

}  // namespace kermes::model_tests
