#include "parameters/by_name.hpp"

#include <algorithm>
#include <kermes/error.hpp>

#include "parameters/nearest_name.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

struct Token {
  std::string text;
  char kind;  // the mark itself, 'q' if it stood in quotes, or 'w'

  bool is_word() const { return kind == 'q' || kind == 'w'; }
  bool is_name() const { return kind == 'q' || (kind == 'w' && !number_from<double>(text)); }
};

std::vector<Token> tokens_of(std::string const& parameter, std::string_view value) {
  constexpr std::string_view marks = "[](){},:";
  std::vector<Token> tokens;
  for (std::string_view rest = trimmed(value); !rest.empty(); rest = trimmed(rest)) {
    char const first = rest[0];
    bool const is_quoted = first == '\'' || first == '"', is_mark = marks.find(first) != std::string_view::npos;
    std::size_t const end = is_quoted ? rest.find(first, 1)
                            : is_mark ? 1
                                      : std::min(rest.find_first_of(marks), rest.size());
    if (end == std::string_view::npos) fail(parameter, " is '", value, "', in which a quote is not closed");
    tokens.push_back(is_quoted ? Token{std::string(rest.substr(1, end - 1)), 'q'}
                               : Token{std::string(trimmed(rest.substr(0, end))), is_mark ? first : 'w'});
    rest.remove_prefix(end + is_quoted);
  }
  return tokens;
}

/// The names and numbers of {a:1,b:2}, whose braces may be left out.
std::vector<std::pair<std::string, std::string>> pairs_of(std::string const& parameter, std::string const& value) {
  std::vector<Token> tokens = tokens_of(parameter, value);
  if (tokens.size() >= 2 && tokens.front().kind == '{' && tokens.back().kind == '}')
    tokens = {tokens.begin() + 1, tokens.end() - 1};
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::size_t at = 0; at < tokens.size(); at += 4) {
    if (at + 2 >= tokens.size() || !tokens[at].is_word() || tokens[at + 1].kind != ':' ||
        !number_from<double>(tokens[at + 2].text) || (at + 3 < tokens.size() && tokens[at + 3].kind != ','))
      fail(parameter, " is '", value, "', but by name it takes pairs, such as {density:1,radius:0}");
    pairs.emplace_back(tokens[at].text, tokens[at + 2].text);
  }
  return pairs;
}

std::size_t number_of(std::string const& parameter, std::string const& name, FeatureList const& features) {
  std::vector<std::string> names;
  for (auto const& [number, feature] : features.stored()) {
    if (feature.name == name) return number;
    if (!feature.name.empty()) names.push_back(feature.name);
  }
  fail(parameter, " names '", name, "', which is no feature; ",
       names.empty() ? "the features have no names, so give numbers"
                     : suggestion(name, names, "check the data's columns"));
}

}  // namespace

bool names_features(std::string const& parameter, std::string const& value) {
  if (parameter == "interaction_constraints") {
    std::vector<Token> const tokens = tokens_of(parameter, value);
    return std::any_of(tokens.begin(), tokens.end(), [](Token const& token) { return token.is_name(); });
  }
  if ((parameter != "monotone_constraints" && parameter != "feature_weights") ||
      value.find_first_of("{:") == std::string::npos)
    return false;
  pairs_of(parameter, value);
  return true;
}

std::string by_number(std::string const& parameter, std::string const& value, FeatureList const& features) {
  std::string list;
  if (parameter == "interaction_constraints") {
    for (Token const& token : tokens_of(parameter, value))
      list += token.is_name() ? text(number_of(parameter, token.text, features)) : token.text;
    return list;
  }
  std::vector<std::string> numbers(features.size());
  for (auto const& [name, number] : pairs_of(parameter, value)) {
    std::string& entry = numbers[number_of(parameter, name, features)];
    if (!entry.empty()) fail(parameter, " names '", name, "' twice");
    entry = number;
  }
  for (std::string const& number : numbers)
    list += (!number.empty() ? number : parameter == "feature_weights" ? "1" : "0") + ",";
  return list;
}

}  // namespace kermes::detail
