// OpenCL's ICD loader, opened at run time, and the devices that it lists.
#pragma once

#include "backend.h"
#include "backends/common/symbols.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define TW_OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) \
    X(clGetPlatformInfo) \
    X(clGetDeviceIDs) \
    X(clGetDeviceInfo) \
    X(clCreateContext) \
    X(clRetainContext) \
    X(clReleaseContext) \
    X(clGetContextInfo) \
    X(clCreateCommandQueue) \
    X(clRetainCommandQueue) \
    X(clReleaseCommandQueue) \
    X(clGetCommandQueueInfo) \
    X(clFlush) \
    X(clFinish) \
    X(clCreateBuffer) \
    X(clCreateSubBuffer) \
    X(clRetainMemObject) \
    X(clReleaseMemObject) \
    X(clGetMemObjectInfo) \
    X(clEnqueueMigrateMemObjects) \
    X(clEnqueueMapBuffer) \
    X(clEnqueueUnmapMemObject) \
    X(clEnqueueWriteBuffer) \
    X(clEnqueueReadBuffer) \
    X(clEnqueueCopyBuffer) \
    X(clEnqueueFillBuffer) \
    X(clCreateProgramWithSource) \
    X(clCreateProgramWithBinary) \
    X(clBuildProgram) \
    X(clGetProgramInfo) \
    X(clGetProgramBuildInfo) \
    X(clReleaseProgram) \
    X(clCreateKernel) \
    X(clGetKernelInfo) \
    X(clGetKernelArgInfo) \
    X(clGetKernelWorkGroupInfo) \
    X(clSetKernelArg) \
    X(clReleaseKernel) \
    X(clEnqueueNDRangeKernel) \
    X(clEnqueueMarkerWithWaitList) \
    X(clEnqueueBarrierWithWaitList) \
    X(clWaitForEvents) \
    X(clGetEventInfo) \
    X(clGetEventProfilingInfo) \
    X(clReleaseEvent)

typedef struct {
    TW_OPENCL_FUNCTIONS(TW_SYMBOL_FIELD)
} tw_opencl_functions;

// Filled by the first call of tw_opencl_devices, and constant after it.
extern tw_opencl_functions tw_cl;

// A driver that runs groups on a CPU keeps a whole group's private memory on one thread's stack.
enum { TW_OPENCL_THREAD_STACK = 64 << 20 };

// Every usable device of every driver, GPUs first. Fails, with the reason, rather than count 0.
tw_status tw_opencl_devices(const cl_device_id **devices, int *count);
cl_context tw_opencl_context_new(cl_device_id device, cl_int *error);
// Whether a caller's pointer can be an object of the driver that made `known`, and so may be passed to the loader.
bool tw_opencl_same_driver(const void *object, const void *known);

// TW_OK for CL_SUCCESS; else a failure that says "OpenCL could not <action>" and names the driver's error.
tw_status tw_opencl_check(cl_int error, const char *action);
