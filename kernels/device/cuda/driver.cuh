/* Calls that only the driver has. Spate must start without one, so they are looked up in the
 * library that the runtime has loaded. */
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#define DRIVER_CALL(name) decltype(&::name) name = (decltype(name))dlsym(library, #name)

struct driver_calls {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  DRIVER_CALL(cuCtxGetCurrent);
  DRIVER_CALL(cuCtxSetCurrent);
  DRIVER_CALL(cuDeviceGetAttribute);
  DRIVER_CALL(cuGetErrorString);
  DRIVER_CALL(cuMemAddressFree);
  DRIVER_CALL(cuMemAddressReserve);
  DRIVER_CALL(cuMemCreate);
  DRIVER_CALL(cuMemGetAllocationGranularity);
  DRIVER_CALL(cuMemMap);
  DRIVER_CALL(cuMemRelease);
  DRIVER_CALL(cuMemSetAccess);
  DRIVER_CALL(cuMemUnmap);
};

inline const driver_calls &driver() {
  static const driver_calls calls;
  return calls;
}
