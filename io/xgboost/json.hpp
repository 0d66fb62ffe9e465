#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

// XGBoost's JSON: numbers are float32, and NaN, Infinity and -Infinity stand bare.
namespace kermes::detail {

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, float>;

constexpr int json_nesting_limit = 64;

Json parse_json(std::string_view text);
Json parse_ubjson(std::string_view bytes);

/// Python's JSON has those bare words too. This makes them the strings "nan", "inf" and "-inf", and checks the nesting.
std::string with_number_words_quoted(std::string_view text);

/// A number of a parsed document, finite or not.
float float_of(Json const& value);

/// Takes a flag as 0 or 1.
std::int64_t integer_of(Json const& value);

/// A number for the two below, finite or not. Infinities pass as booleans, so the document must hold no others.
Json json_of(float value);
std::string json_text(Json const& document);
std::string ubjson_bytes(Json const& document);

}  // namespace kermes::detail
