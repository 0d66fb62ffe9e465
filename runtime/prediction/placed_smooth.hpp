#pragma once

#include <deque>

#include "backend/memory.hpp"
#include "prediction/smooth_packer.hpp"

namespace kermes::detail {

/// Packed smooth trees in the memory of Exec, without a Forest around them.
template <class Exec>
class PlacedSmooth {
 public:
  PlacedSmooth() = default;
  PlacedSmooth(Exec const& exec, SmoothPacker const& packer) {
    packed_ = packer.placed([&](auto const& host) {
      using T = typename std::decay_t<decltype(host)>::value_type;
      auto* const kept = reinterpret_cast<T*>(
          arrays_.emplace_back(make_array<char>(exec, "kermes::smooth_tree", host.size() * sizeof(T))).data());
      copy<typename Exec::memory_space, Kokkos::HostSpace>(exec, kept, host.data(), host.size());
      return kept;
    });
    wait_for(exec);
  }

  PackedSmooth const& packed() const { return packed_; }

 private:
  std::deque<Array<char, Exec>> arrays_;
  PackedSmooth packed_;
};

}  // namespace kermes::detail
