#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kermes {

/// What each rank holds: some of the rows, or some of the features of all rows (numbered in rank order).
enum class Split { rows, columns };

/// What this rank has sent through a communicator and its copies.
struct Traffic {
  std::int64_t collectives = 0;
  std::int64_t bytes = 0;
};

namespace detail {

enum class Combine { sum, max };

/// The few collectives that training needs. Sums wrap around.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool takes_device_memory() const = 0;
  virtual void combine(Combine how, std::int64_t* values, std::size_t count) = 0;
  virtual void sum_over_lower_ranks(std::int64_t* values, std::size_t count) = 0;
  virtual std::vector<std::string> gather(std::string const& mine) = 0;
  /// Sends one message to each rank and returns one from each.
  virtual std::vector<std::string> exchange(std::vector<std::string> const& to_rank) = 0;
  virtual void broadcast(std::string& bytes, int root) = 0;

  Traffic traffic;
};

}  // namespace detail

/// The ranks that train together. The default is this process alone; <kermes/mpi.hpp> makes the others.
class Communicator {
 public:
  Communicator() = default;
  Communicator(std::shared_ptr<detail::Transport> transport, Split split)
      : transport_(std::move(transport)), split_(split) {}

  int rank() const { return transport_ ? transport_->rank() : 0; }
  int size() const { return transport_ ? transport_->size() : 1; }
  Traffic traffic() const { return transport_ ? transport_->traffic : Traffic{}; }

  /// The ranks that hold other rows than this one, and those that hold other features.
  Communicator over_rows() const { return split_ == Split::rows ? *this : Communicator(); }
  Communicator over_columns() const { return split_ == Split::columns ? *this : Communicator(); }

  /// Runs `work`, which makes no collective call. If it throws on any rank, all throw the lowest such rank's Error.
  void together(std::function<void()> const& work) const;

  /// Null where there is one process.
  detail::Transport* transport() const { return size() > 1 ? transport_.get() : nullptr; }

 private:
  std::shared_ptr<detail::Transport> transport_;
  Split split_ = Split::rows;
};

}  // namespace kermes
