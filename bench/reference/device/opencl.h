// What kernels.h needs to be OpenCL C.
#define KERNEL __kernel
#define GROUP_KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define GLOBAL_ID get_global_id
#define LOCAL_ID get_local_id
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
