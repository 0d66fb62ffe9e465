#pragma once

#include <kermes/communicator.hpp>
#include <string_view>
#include <vector>

namespace kermes::detail {

enum class Combine { sum, max };

/// The few collectives that training needs. Sums wrap around.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// `backend` is the name of a Kokkos execution space.
  virtual bool takes_device_memory(std::string_view backend) const = 0;
  virtual void combine(Combine how, std::int64_t* values, std::size_t count) = 0;
  virtual void sum_over_lower_ranks(std::int64_t* values, std::size_t count) = 0;
  virtual std::vector<std::string> gather(std::string const& mine) = 0;
  /// Sends one message to each rank and returns one from each.
  virtual std::vector<std::string> exchange(std::vector<std::string> const& to_rank) = 0;
  virtual void broadcast(std::string& bytes, int root) = 0;

  Traffic traffic;
};

}  // namespace kermes::detail
