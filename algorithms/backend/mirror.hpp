#pragma once

#include "backend/memory.hpp"

// Memory that both the host and an execution space use. Where that is a host, it is not copied.
namespace kermes::detail {

/// Some bytes of the host, where kernels reach them.
template <class Exec>
class Mirror {
 public:
  Mirror(Exec const& exec, std::string const& label, char* on_the_host, std::size_t bytes) : host_(on_the_host) {
    if (!on_host<Exec>) copy_ = make_array<char>(exec, label, bytes);
  }

  char* data() const { return on_host<Exec> ? host_ : copy_.data(); }

  /// Both only queue the copy.
  void upload(Exec const& exec) const { copy<Memory, Kokkos::HostSpace>(exec, copy_.data(), host_, copy_.size()); }
  void download(Exec const& exec) const { copy<Kokkos::HostSpace, Memory>(exec, host_, copy_.data(), copy_.size()); }

 private:
  using Memory = typename Exec::memory_space;
  char* host_;
  Array<char, Exec> copy_;
};

/// Lets the host change values in the memory of Exec, through pinned memory that is kept from call to call.
template <class Exec, class T>
class HostStage {
 public:
  /// Waits, and calls change(where the values are). `takes_device_memory` spares the copies.
  template <class Change>
  void operator()(Exec const& exec, T* values, std::size_t count, bool takes_device_memory, Change const& change) {
    if (on_host<Exec> || takes_device_memory) {
      wait_for(exec);
      return change(values);
    }
    using Memory = typename Exec::memory_space;
    make_room(exec, "kermes::staging", pinned_, count);
    copy<PinnedSpace, Memory>(exec, pinned_.data(), values, count);
    wait_for(exec);
    change(pinned_.data());
    copy<Memory, PinnedSpace>(exec, values, pinned_.data(), count);
  }

 private:
  Kokkos::View<T*, PinnedSpace> pinned_;
};

/// One value that a kernel has written. A device is waited for.
template <class Exec, class T>
T read_value(Exec const& exec, T const* value) {
  return on_host<Exec> ? *value : to_host(exec, value, 1)[0];
}

}  // namespace kermes::detail
