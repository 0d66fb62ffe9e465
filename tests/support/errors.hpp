#pragma once

#include <gmock/gmock.h>

#include <kermes/error.hpp>

/// Expects the statement to throw an Error whose message holds the text.
#define EXPECT_ERROR(statement, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<kermes::Error>(testing::HasSubstr(text)))
