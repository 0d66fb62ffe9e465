#pragma once

#include <cstdlib>
#include <kermes/error.hpp>

#include "backend/gpu_runtime.hpp"

// For hosts that choose their GPU themselves, and know nothing of Kokkos.
namespace kermes::detail {

/// This thread's GPU, or -1 where there is none.
inline int current_device() {
#ifdef KERMES_GPU
  if (int device = 0; KERMES_GPU(GetDevice)(&device) == KERMES_GPU(Success)) return device;
  void(KERMES_GPU(GetLastError)());
#endif
  return -1;
}

/// The GPU to start Kokkos on: the host's, or -1 where the user has told Kokkos how to choose.
inline int device_to_start_on() {
  for (char const* name : {"KOKKOS_DEVICE_ID", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_VISIBLE_DEVICES"})
    if (std::getenv(name)) return -1;
  return current_device();
}

/// Gives the thread its GPU back, as Kokkos leaves it on the one that it last used.
class DeviceKeeper {
 public:
  DeviceKeeper() = default;
  DeviceKeeper(DeviceKeeper const&) = delete;
  DeviceKeeper& operator=(DeviceKeeper const&) = delete;
  ~DeviceKeeper() {  // NOLINT(modernize-use-equals-default): it is empty only without a GPU
#ifdef KERMES_GPU
    if (device_ >= 0 && device_ != current_device()) void(KERMES_GPU(SetDevice)(device_));
#endif
  }

 private:
  [[maybe_unused]] int device_ = current_device();
};

/// Throws if `values` lies on another GPU than the default instance's.
inline void require_on_kokkos_device([[maybe_unused]] void const* values, [[maybe_unused]] char const* name) {
#ifdef KERMES_GPU
  GpuPointerAttributes place = {};
  if (KERMES_GPU(PointerGetAttributes)(&place, values) != KERMES_GPU(Success)) return void(KERMES_GPU(GetLastError)());
  int const ours = gpu_of(Kokkos::DefaultExecutionSpace());
  if (place.type == KERMES_GPU(MemoryTypeDevice) && place.device != ours)
    fail(name, " lies on GPU ", place.device, ", but Kokkos was started on GPU ", ours,
         "; choose the GPU before the first call that trains or predicts");
#endif
}

}  // namespace kermes::detail
