#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <kermes/detail/access.hpp>
#include <memory>
#include <string>

namespace kermes {

/// What each rank holds: some of the rows, or some of the features of all rows (numbered in rank order).
enum class Split { rows, columns };

/// What this rank has sent through a communicator and its copies.
struct Traffic {
  std::int64_t collectives = 0;
  std::int64_t bytes = 0;
};

namespace detail {
class Transport;
}  // namespace detail

/// The ranks that train together. The default is this process alone; <kermes/mpi.hpp> makes the others.
class Communicator {
 public:
  Communicator() = default;

  /// This process's number, from 0.
  int rank() const;
  /// The number of ranks.
  int size() const;
  /// What this rank has sent so far.
  Traffic traffic() const;

  /// The ranks that hold other rows than this one.
  Communicator over_rows() const { return split_ == Split::rows ? *this : Communicator(); }
  /// The ranks that hold other features than this one.
  Communicator over_columns() const { return split_ == Split::columns ? *this : Communicator(); }

  /// Runs `work`, which makes no collective call. If it throws on any rank, all throw the lowest such rank's Error.
  void together(std::function<void()> const& work) const;

 private:
  friend struct detail::Access;
  Communicator(std::shared_ptr<detail::Transport> transport, Split split)
      : transport_(std::move(transport)), split_(split) {}

  /// Null where there is one process.
  detail::Transport* transport() const { return size() > 1 ? transport_.get() : nullptr; }

  std::shared_ptr<detail::Transport> transport_;
  Split split_ = Split::rows;
};

}  // namespace kermes
