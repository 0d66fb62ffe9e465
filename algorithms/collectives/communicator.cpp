#include <kermes/communicator.hpp>
#include <kermes/error.hpp>

#include "collectives/transport.hpp"

namespace kermes {

int Communicator::rank() const { return transport_ ? transport_->rank() : 0; }
int Communicator::size() const { return transport_ ? transport_->size() : 1; }
Traffic Communicator::traffic() const { return transport_ ? transport_->traffic : Traffic{}; }

void Communicator::together(std::function<void()> const& work) const {
  if (size() == 1) return work();
  std::string message;
  std::int64_t ranks_from_first_failure = 0;
  try {
    work();
  } catch (std::exception const& error) {
    message = error.what();
    ranks_from_first_failure = size() - rank();
  }
  transport_->combine(detail::Combine::max, &ranks_from_first_failure, 1);
  if (ranks_from_first_failure == 0) return;
  transport_->broadcast(message, size() - int(ranks_from_first_failure));
  throw Error(message);
}

}  // namespace kermes
