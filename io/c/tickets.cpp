// Fortran copies a model's handle on assignment, and tells nobody. So each handle comes with a ticket: a counter that
// outlives the model and changes when it is freed, by which a copy knows that it is stale.
#include <cstdint>
#include <deque>
#include <mutex>
#include <new>

namespace {

struct Ticket {
  std::int64_t count = 0;  // first, as Fortran knows only this
  Ticket* next_unused = nullptr;
};

std::mutex lock;
Ticket* first_unused = nullptr;

}  // namespace

/// Null if there is no memory.
extern "C" std::int64_t* kermes_fortran_take_ticket() try {
  static auto& tickets = *new std::deque<Ticket>;  // never freed: models may be freed as late as the program's exit
  std::lock_guard const guard(lock);
  Ticket* const ticket = first_unused ? first_unused : &tickets.emplace_back();
  first_unused = ticket->next_unused;
  return &ticket->count;
} catch (std::bad_alloc const&) {
  return nullptr;
}

extern "C" void kermes_fortran_return_ticket(std::int64_t* count) {
  std::lock_guard const guard(lock);
  auto* const ticket = reinterpret_cast<Ticket*>(count);
  ++ticket->count;
  ticket->next_unused = first_unused;
  first_unused = ticket;
}
