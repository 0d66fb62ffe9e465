#pragma once

#include <cstdlib>
#include <kermes/detail/backend/platform.hpp>
#include <kermes/error.hpp>

// For hosts that choose their GPU themselves, and know nothing of Kokkos.
namespace kermes::detail {

/// This thread's GPU, or -1 where there is none.
inline int current_device() {
#ifdef KOKKOS_ENABLE_CUDA
  if (int device = 0; cudaGetDevice(&device) == cudaSuccess) return device;
  cudaGetLastError();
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
  ~DeviceKeeper() {  // NOLINT(modernize-use-equals-default): it is empty only without CUDA
#ifdef KOKKOS_ENABLE_CUDA
    if (device_ >= 0 && device_ != current_device()) cudaSetDevice(device_);
#endif
  }

 private:
  [[maybe_unused]] int device_ = current_device();
};

/// Throws if `values` lies on another GPU than the default instance's.
inline void require_on_kokkos_device([[maybe_unused]] void const* values, [[maybe_unused]] char const* name) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes place = {};
  if (cudaPointerGetAttributes(&place, values) != cudaSuccess) return void(cudaGetLastError());
  if (int const ours = Kokkos::Cuda().cuda_device(); place.type == cudaMemoryTypeDevice && place.device != ours)
    fail(name, " lies on GPU ", place.device, ", but Kokkos was started on GPU ", ours,
         "; choose the GPU before the first call that trains or predicts");
#endif
}

}  // namespace kermes::detail
