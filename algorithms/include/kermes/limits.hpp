#pragma once

#include <cstdint>

/// Sizes past which Kermes refuses, before it allocates.
namespace kermes::limits {

constexpr std::int64_t rows_per_rank = 2'000'000'000;
constexpr int features = 1 << 24;
constexpr int fields = 128;  // separate arrays that one call can take as features
constexpr int outputs = 1 << 16;
constexpr int categories = 65535;
constexpr int bins = 65535;
constexpr int depth = 4096;
constexpr int nodes_per_tree = 1 << 28;
constexpr int nodes_per_model = 1 << 30;

}  // namespace kermes::limits
