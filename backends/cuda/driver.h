// NVIDIA's driver library, opened at run time.
#pragma once

#include "backend.h"
#include "backends/common/symbols.h"

#include <cuda.h>

// Newer headers rename this to a version that drivers before CUDA 12.8 lack.
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
CUresult CUDAAPI cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
#endif

#define TW_CUDA_FUNCTIONS(X) \
    X(cuInit) \
    X(cuDriverGetVersion) \
    X(cuGetErrorName) \
    X(cuGetErrorString) \
    X(cuDeviceGetCount) \
    X(cuDeviceGet) \
    X(cuDeviceGetName) \
    X(cuDeviceGetAttribute) \
    X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) \
    X(cuDeviceCanAccessPeer) \
    X(cuCtxEnablePeerAccess) \
    X(cuCtxGetId) \
    X(cuCtxGetDevice) \
    X(cuCtxGetCurrent) \
    X(cuCtxPushCurrent) \
    X(cuCtxPopCurrent) \
    X(cuModuleLoadDataEx) \
    X(cuModuleUnload) \
    X(cuModuleGetFunction) \
    X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) \
    X(cuLaunchKernel) \
    X(cuLaunchKernelEx) \
    X(cuMemGetInfo) \
    X(cuMemAlloc) \
    X(cuMemFree) \
    X(cuMemHostAlloc) \
    X(cuMemFreeHost) \
    X(cuPointerGetAttributes) \
    X(cuMemcpyHtoDAsync) \
    X(cuMemcpyDtoHAsync) \
    X(cuMemcpyDtoDAsync) \
    X(cuMemcpyPeerAsync) \
    X(cuMemsetD8Async) \
    X(cuMemsetD16Async) \
    X(cuMemsetD32Async) \
    X(cuMemsetD2D32Async) \
    X(cuStreamCreate) \
    X(cuStreamDestroy) \
    X(cuStreamGetCtx) \
    X(cuStreamSynchronize) \
    X(cuStreamWaitEvent) \
    X(cuStreamBeginCapture) \
    X(cuStreamEndCapture) \
    X(cuEventCreate) \
    X(cuEventDestroy) \
    X(cuEventRecord) \
    X(cuEventQuery) \
    X(cuEventSynchronize) \
    X(cuEventElapsedTime) \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphLaunch) \
    X(cuGraphDestroy) \
    X(cuGraphExecDestroy)

typedef struct {
    TW_CUDA_FUNCTIONS(TW_SYMBOL_FIELD)
    // NULL in drivers before CUDA 12.4.
    CUresult (*cuFuncGetParamInfo)(CUfunction function, size_t index, size_t *offset, size_t *size);
} tw_cuda_functions;

// Filled by the first call of tw_cuda_device_count, and constant after it.
extern tw_cuda_functions tw_cu;

tw_status tw_cuda_device_count(int *count);
// 1000 * major + 10 * minor, once there are devices.
int tw_cuda_driver_version(void);

// TW_OK for CUDA_SUCCESS; else a failure that says "CUDA could not <action>" in the driver's words.
tw_status tw_cuda_check(CUresult result, const char *action);
