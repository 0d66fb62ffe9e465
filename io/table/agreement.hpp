#pragma once

#include <kermes/communicator.hpp>

#include "table/block.hpp"

// What the ranks tell each other while reading. All but `own_share` are collective.
namespace kermes::detail {

inline Span own_share(Communicator const& ranks, Span whole) { return whole.share(ranks.rank(), ranks.size()); }

void sum_on_all(Communicator const& ranks, std::vector<std::int64_t>& values);
std::int64_t sum_of_all(Communicator const& ranks, std::int64_t value);
std::int64_t sum_of_lower(Communicator const& ranks, std::int64_t value);
std::int64_t largest_of_all(Communicator const& ranks, std::int64_t value);
inline bool on_any(Communicator const& ranks, bool value) { return largest_of_all(ranks, value ? 1 : 0) != 0; }

/// Every rank's names, once each, in the order of their bytes.
std::vector<std::string> names_of_all(Communicator const& ranks, std::vector<std::string> names);

}  // namespace kermes::detail
