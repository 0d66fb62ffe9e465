#pragma once

#include <kermes/communicator.hpp>
#include <vector>

namespace kermes::detail {

/// Of each set of equal hashes, over all ranks, one gets their number and the others get 0. Collective.
std::vector<std::int64_t> count_copies(Communicator const& ranks, std::vector<std::uint64_t> const& hashes);

}  // namespace kermes::detail
