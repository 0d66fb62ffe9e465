#include "xgboost/json.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <kermes/error.hpp>

namespace kermes::detail {
namespace {

/// XGBoost's words for numbers, and the JSON that stands in for each.
using Words = std::array<std::string_view, 3>;
constexpr Words number_words = {"NaN", "Infinity", "-Infinity"}, stand_ins = {"null", "true", "false"};

void check_nesting(int depth) {
  if (depth > json_nesting_limit) fail("it is nested deeper than the limit of ", json_nesting_limit);
}

/// Leaves strings as they are. As it sees every bracket, it also checks the nesting.
std::string replace_words(std::string_view text, Words const& from, Words const& to) {
  std::string result;
  result.reserve(text.size());
  bool in_string = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    char const next = text[at];
    std::size_t length = next == '\\' ? 2 : 1;
    std::string_view piece = text.substr(at, length);
    if (next == '"') in_string = !in_string;
    if (!in_string) {
      if (next == '[' || next == '{') check_nesting(++depth);
      if (next == ']' || next == '}') --depth;
      for (std::size_t i = 0; i < from.size(); ++i) {
        if (next != from[i][0] || text.substr(at, from[i].size()) != from[i]) continue;
        piece = to[i];
        length = from[i].size();
      }
    }
    result += piece;
    at += length;
  }
  return result;
}

/// The UBJSON parser recurses, and believes counts; this pass keeps it from deep nesting and from false counts.
class UbjsonGuard : public Json::json_sax_t {
 public:
  explicit UbjsonGuard(std::size_t bytes) : room_(bytes) {}

  bool start_object(std::size_t count) override { return open(count); }
  bool start_array(std::size_t count) override { return open(count); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(std::int64_t) override { return true; }
  bool number_unsigned(std::uint64_t) override { return true; }
  bool number_float(float, std::string const&) override { return true; }
  bool string(std::string&) override { return true; }
  bool binary(Json::binary_t&) override { return true; }
  bool key(std::string&) override { return true; }
  bool parse_error(std::size_t at, std::string const&, Json::exception const&) override {
    fail("its UBJSON is damaged or cut short at byte ", at);
  }

 private:
  bool open(std::size_t count) {
    check_nesting(++depth_);
    if (count == std::size_t(-1)) return true;
    if (count > room_) fail("it declares ", count, " values, which the file does not hold; it may be cut short");
    room_ -= count;
    return true;
  }

  bool close() {
    --depth_;
    return true;
  }

  std::size_t room_;
  int depth_ = 0;
};

void append_big_endian(std::string& out, char marker, std::uint64_t bits, int bytes) {
  out += marker;
  while (bytes-- > 0) out += char(bits >> (8 * bytes));
}

void append_ubjson_text(std::string& out, std::string const& text) {
  append_big_endian(out, 'L', text.size(), 8);
  out += text;
}

/// XGBoost reads only lengths of 64 bits, which the library's writer does not give.
void append_ubjson(std::string& out, Json const& value) {
  if (value.is_object()) {
    out += '{';
    for (auto const& member : value.items()) {
      append_ubjson_text(out, member.key());
      append_ubjson(out, member.value());
    }
    out += '}';
  } else if (value.is_array()) {
    append_big_endian(out += "[#", 'L', value.size(), 8);
    for (Json const& item : value) append_ubjson(out, item);
  } else if (value.is_string()) {
    append_ubjson_text(out += 'S', value.get<std::string>());
  } else if (value.is_number_integer()) {
    auto const number = value.get<std::int64_t>();
    if (number >= INT8_MIN && number <= INT8_MAX) return append_big_endian(out, 'i', number, 1);
    if (number >= INT32_MIN && number <= INT32_MAX) return append_big_endian(out, 'l', number, 4);
    append_big_endian(out, 'L', number, 8);
  } else {
    float const number = float_of(value);
    std::uint32_t bits = 0;
    std::memcpy(&bits, &number, sizeof bits);
    append_big_endian(out, 'd', bits, 4);
  }
}

}  // namespace

Json parse_json(std::string_view text) try {
  return Json::parse(replace_words(text, number_words, stand_ins));
} catch (Json::exception const& error) {
  fail("its JSON is damaged or cut short: ", std::string_view(error.what()).substr(0, 200));
}

Json parse_ubjson(std::string_view bytes) {
  UbjsonGuard guard(bytes.size());
  Json::sax_parse(bytes, &guard, Json::input_format_t::ubjson);
  return Json::from_ubjson(bytes);
}

std::string with_number_words_quoted(std::string_view text) {
  return replace_words(text, number_words, {"\"nan\"", "\"inf\"", "\"-inf\""});
}

float float_of(Json const& value) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (value.is_null()) return std::numeric_limits<float>::quiet_NaN();
  if (value.is_boolean()) return value.get<bool>() ? infinity : -infinity;
  return value.get<float>();
}

std::int64_t integer_of(Json const& value) {
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (!value.is_number_integer()) fail("it has a ", value.type_name(), " where an integer belongs");
  return value.get<std::int64_t>();
}

Json json_of(float value) { return std::isinf(value) ? Json(value > 0) : Json(value); }

std::string json_text(Json const& document) {
  return replace_words(document.dump(-1, ' ', false, Json::error_handler_t::replace), stand_ins, number_words) + '\n';
}

std::string ubjson_bytes(Json const& document) {
  std::string bytes;
  append_ubjson(bytes, document);
  return bytes;
}

}  // namespace kermes::detail
