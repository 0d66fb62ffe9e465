#pragma once

#include <kermes/backend/memory.hpp>
#include <kermes/communicator.hpp>

namespace kermes::detail {

/// Combines values in host memory over the ranks.
inline void combine(Communicator const& ranks, Combine how, std::int64_t* values, std::size_t count) {
  if (auto* transport = ranks.transport()) transport->combine(how, values, count);
}

inline std::int64_t combined(Communicator const& ranks, Combine how, std::int64_t value) {
  combine(ranks, how, &value, 1);
  return value;
}

inline std::vector<std::int64_t> sum_over_lower_ranks(Communicator const& ranks, std::vector<std::int64_t> values) {
  if (auto* transport = ranks.transport())
    transport->sum_over_lower_ranks(values.data(), values.size());
  else
    values.assign(values.size(), 0);
  return values;
}

/// Combines values in the memory of `Exec` over the ranks. With one rank it does nothing, not even wait.
template <class Exec>
class DeviceCombiner {
 public:
  explicit DeviceCombiner(Communicator ranks = {}) : ranks_(std::move(ranks)) {}
  Communicator const& ranks() const { return ranks_; }

  void operator()(Exec const& exec, Combine how, std::int64_t* values, std::size_t count) {
    auto* transport = ranks_.transport();
    if (!transport || count == 0) return;
    if (on_host<Exec> || transport->takes_device_memory()) {
      wait_for(exec);
      return transport->combine(how, values, count);
    }
    using Memory = typename Exec::memory_space;
    make_room(exec, "kermes::staging", staging_, count);
    copy<PinnedSpace, Memory>(exec, staging_.data(), values, count);
    wait_for(exec);
    transport->combine(how, staging_.data(), count);
    copy<Memory, PinnedSpace>(exec, values, staging_.data(), count);
  }

 private:
  Communicator ranks_;
  Kokkos::View<std::int64_t*, PinnedSpace> staging_;
};

}  // namespace kermes::detail
