#pragma once

#include <utility>

namespace kermes::detail {

/// The library's way to the private parts of its public types, which are its friends.
struct Access {
  template <class T, class... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }

  template <class Communicator>
  static auto* transport(Communicator const& ranks) {
    return ranks.transport();
  }

  template <class Dataset>
  static auto const& parts(Dataset const& data) {
    return *data.parts_;
  }

  template <class SampleBuffer>
  static auto const& slots(SampleBuffer const& buffer) {
    return buffer.slots_;
  }

  template <class Forest>
  static auto const& storage(Forest const& forest) {
    return forest.storage();
  }
};

}  // namespace kermes::detail
