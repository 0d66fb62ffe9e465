#pragma once

#include <kermes/communicator.hpp>

#include "backend/mirror.hpp"
#include "backend/region.hpp"
#include "backend/tuning.hpp"
#include "collectives/transport.hpp"

namespace kermes::detail {

/// Combines values in host memory over the ranks.
inline void combine(Communicator const& ranks, Combine how, std::int64_t* values, std::size_t count) {
  if (auto* transport = Access::transport(ranks)) transport->combine(how, values, count);
}

inline std::int64_t combined(Communicator const& ranks, Combine how, std::int64_t value) {
  combine(ranks, how, &value, 1);
  return value;
}

inline std::vector<std::int64_t> sum_over_lower_ranks(Communicator const& ranks, std::vector<std::int64_t> values) {
  if (auto* transport = Access::transport(ranks))
    transport->sum_over_lower_ranks(values.data(), values.size());
  else
    values.assign(values.size(), 0);
  return values;
}

/// The items of all ranks, in rank order.
template <class T>
std::vector<T> gathered_items(Communicator const& ranks, std::vector<T> mine) {
  auto* transport = Access::transport(ranks);
  if (!transport) return mine;
  std::vector<T> all;
  for (std::string const& part :
       transport->gather({reinterpret_cast<char const*>(mine.data()), mine.size() * sizeof(T)})) {
    std::size_t const end = all.size();
    all.resize(end + part.size() / sizeof(T));
    part.copy(reinterpret_cast<char*>(all.data() + end), part.size());
  }
  return all;
}

/// Combines values in the memory of `Exec` over the ranks. With one rank it does nothing, not even wait.
template <class Exec>
class DeviceCombiner {
 public:
  explicit DeviceCombiner(Communicator ranks = {})
      : ranks_(std::move(ranks)),
        takes_device_memory_(ranks_.size() > 1 && Access::transport(ranks_)->takes_device_memory(Exec::name())) {}
  Communicator const& ranks() const { return ranks_; }
  /// Whether MPI reads the memory of a device itself.
  bool takes_device_memory() const { return takes_device_memory_ && !Tuning<Exec>::shares_host_memory; }

  void operator()(Exec const& exec, Combine how, std::int64_t* values, std::size_t count) {
    auto* transport = Access::transport(ranks_);
    if (!transport || count == 0) return;
    Region const region("kermes::combine_ranks");
    stage_(exec, values, count, takes_device_memory_,
           [&](std::int64_t* staged) { transport->combine(how, staged, count); });
  }

  /// Waits, and calls change(where the values are on the host).
  template <class Change>
  void through_host(Exec const& exec, std::int64_t* values, std::size_t count, Change const& change) {
    Region const region("kermes::combine_ranks");
    stage_(exec, values, count, false, change);
  }

 private:
  Communicator ranks_;
  bool takes_device_memory_;
  HostStage<Exec, std::int64_t> stage_;
};

}  // namespace kermes::detail
