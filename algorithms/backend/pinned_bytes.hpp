#pragma once

#include <memory>

#include "backend/gpu_runtime.hpp"
#include "backend/launch.hpp"

namespace kermes::detail {

/// Much host memory that a device copies at full speed. A GPU's runtime would take it in small pages on one thread;
/// to take it on all threads and then pin it is several times faster.
class PinnedBytes {
 public:
#ifdef KERMES_GPU
  using Space = Kokkos::HostSpace;
#else
  using Space = PinnedSpace;
#endif

  PinnedBytes(std::string const& label, std::int64_t bytes) {
    // Whole pages of the largest common size, which no other allocation shares.
    constexpr std::int64_t page = 1 << 16, small_page = 1 << 12;
    if (bytes == 0) return;
    bytes = divide_up(bytes, page) * page;
    Kokkos::DefaultHostExecutionSpace const host;
    memory_ = allocate<decltype(memory_)>(host, label, bytes + page);
    char* const first = memory_.data() + -reinterpret_cast<std::uintptr_t>(memory_.data()) % page;
    for_each(host, "kermes::touch_pages", bytes / small_page, [=](std::int64_t i) { first[i * small_page] = 0; });
    data_ = pin(first, bytes);
  }

  char* data() const { return data_.get(); }

 private:
  static std::shared_ptr<char> pin(char* first, [[maybe_unused]] std::int64_t bytes) {
#ifdef KERMES_GPU
    if (auto const status = KERMES_GPU(HostRegister)(first, bytes, KERMES_GPU(HostRegisterPortable)))
      fail("cannot pin ", bytes / (1 << 20) + 1, " MiB of the host's memory: ", KERMES_GPU(GetErrorString)(status));
    return {first, [](char* pinned) { static_cast<void>(KERMES_GPU(HostUnregister)(pinned)); }};
#else
    return {first, [](char*) {}};
#endif
  }

  Kokkos::View<char*, Space> memory_;
  std::shared_ptr<char> data_;
};

}  // namespace kermes::detail
