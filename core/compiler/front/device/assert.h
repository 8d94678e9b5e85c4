// <assert.h> for kernels. Like the host's, it may be included again with NDEBUG changed.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __twill_assert((__VA_ARGS__), #__VA_ARGS__)
#endif

#define static_assert _Static_assert
