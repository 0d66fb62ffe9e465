#include "table/agreement.hpp"

#include <algorithm>

#include "collectives/transport.hpp"
#include "parameters/number_text.hpp"

namespace kermes::detail {
namespace {

void keep_distinct(std::vector<std::string>& names) {
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

std::string packed(std::vector<std::string> const& names) {
  std::string message;
  for (std::string const& name : names) message += std::to_string(name.size()) + ' ' + name;
  return message;
}

void unpack(std::string_view message, std::vector<std::string>& names) {
  while (!message.empty()) {
    std::size_t const space = message.find(' ');
    std::size_t const length = number_from<std::size_t>(message.substr(0, space)).value();
    names.emplace_back(message.substr(space + 1, length));
    message.remove_prefix(space + 1 + length);
  }
}

}  // namespace

void sum_on_all(Communicator const& ranks, std::vector<std::int64_t>& values) {
  if (auto* transport = Access::transport(ranks)) transport->combine(Combine::sum, values.data(), values.size());
}

std::int64_t sum_of_all(Communicator const& ranks, std::int64_t value) {
  if (auto* transport = Access::transport(ranks)) transport->combine(Combine::sum, &value, 1);
  return value;
}

std::int64_t sum_of_lower(Communicator const& ranks, std::int64_t value) {
  if (!Access::transport(ranks)) return 0;
  Access::transport(ranks)->sum_over_lower_ranks(&value, 1);
  return value;
}

std::int64_t largest_of_all(Communicator const& ranks, std::int64_t value) {
  if (auto* transport = Access::transport(ranks)) transport->combine(Combine::max, &value, 1);
  return value;
}

std::vector<std::string> names_of_all(Communicator const& ranks, std::vector<std::string> names) {
  keep_distinct(names);
  if (auto* transport = Access::transport(ranks))
    for (std::string const& message : transport->gather(packed(names))) {
      unpack(message, names);
      keep_distinct(names);
    }
  return names;
}

}  // namespace kermes::detail
