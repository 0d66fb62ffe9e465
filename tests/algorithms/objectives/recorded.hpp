#pragma once

#include <fstream>
#include <sstream>

#include "algorithms/objectives/rows.hpp"
#include "parameters/number_text.hpp"

namespace kermes::test {

/// Rows, and what XGBoost made of them.
struct Recorded {
  std::string title;
  Parameters parameters;
  Rows rows;
  std::vector<float> intercepts;
  std::vector<std::vector<float>> gradients;  // of successive rounds at the same margins
  std::string default_metric;
  std::map<std::string, double> metrics;
};

inline void read_entry(Recorded& into, std::string const& key, std::vector<std::string> const& words) {
  std::vector<float> numbers(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) numbers[i] = detail::number_from<float>(words[i]).value_or(0);
  if (key == "case")
    for (auto const& word : words) into.parameters.set(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  if (key == "columns") {
    into.rows.label_columns = int(numbers[0]);
    into.rows.margin_columns = int(numbers[1]);
  }
  if (key == "labels") into.rows.labels = numbers;
  if (key == "margins") into.rows.margins = numbers;
  if (key == "weights") into.rows.weights = numbers;
  if (key == "groups") into.rows.group_offsets.assign(numbers.begin(), numbers.end());
  if (key == "intercepts") into.intercepts = numbers;
  if (key == "gradients") into.gradients.push_back(numbers);
  if (key == "default_metric") into.default_metric = words[0];
  if (key == "default_metric" || key == "metric") into.metrics[words[0]] = numbers[1];
}

inline std::vector<Recorded> recorded_cases() {
  std::ifstream file("tests/algorithms/objectives/xgboost_losses.txt");
  if (!file) detail::fail("run this test from the root of the repository");
  std::vector<Recorded> cases;
  for (std::string key, rest; file >> key && std::getline(file, rest);) {
    if (key == "case") cases.emplace_back().title = rest;
    if (key != "#") read_entry(cases.back(), key, detail::split_list(detail::trimmed(rest), ' '));
  }
  return cases;
}

}  // namespace kermes::test
