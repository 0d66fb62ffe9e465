#pragma once

#include <kermes/kermes.h>

#include <exception>
#include <kermes/communicator.hpp>
#include <kermes/error.hpp>

struct kermes_ranks {
  kermes::Communicator communicator;
};

namespace kermes::detail {

/// Keeps the message for kermes_last_error, without allocating.
kermes_status failed(char const* message) noexcept;

/// Lets no exception pass into C.
template <class Work>
kermes_status guarded(Work const& work) noexcept {
  try {
    work();
    return KERMES_OK;
  } catch (std::exception const& error) {
    return failed(error.what());
  } catch (...) {
    return failed("an unknown exception was thrown");
  }
}

template <class T>
T* required(T* pointer, char const* name) {
  if (!pointer) fail("the argument ", name, " is NULL");
  return pointer;
}

inline Communicator communicator_of(kermes_ranks const* ranks) { return ranks ? ranks->communicator : Communicator(); }

}  // namespace kermes::detail
