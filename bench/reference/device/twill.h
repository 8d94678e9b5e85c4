// What kernels.h needs to be Twill's C.
#include <twill/kernel.h>

#define KERNEL TW_KERNEL
#define GROUP_KERNEL TW_KERNEL TW_GROUP(TILE, TILE)
#define GLOBAL
#define SHARED TW_SHARED
#define GLOBAL_ID tw_global_id
#define LOCAL_ID tw_local_id
#define BARRIER tw_barrier
