// How the macros of <twill/twill.h> find the types of their arguments. Use only the names that twill.h mentions.
#ifndef TW_DETAIL_MACROS_H
#define TW_DETAIL_MACROS_H

#define TW_JOIN(a, b) TW_JOIN_NOW(a, b)
#define TW_JOIN_NOW(a, b) a##b
#define TW_PICK_34TH(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, \
                     a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, chosen, ...) \
    chosen
#define TW_HOW_MANY(...) \
    TW_PICK_34TH(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, \
                 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

// TW_EACH(f, a, b, ...) is f(a), f(b), ...
#define TW_EACH(f, ...) TW_JOIN(TW_EACH_, TW_HOW_MANY(__VA_ARGS__))(f, __VA_ARGS__)
#define TW_EACH_1(f, x) f(x)
#define TW_EACH_2(f, x, ...) f(x), TW_EACH_1(f, __VA_ARGS__)
#define TW_EACH_3(f, x, ...) f(x), TW_EACH_2(f, __VA_ARGS__)
#define TW_EACH_4(f, x, ...) f(x), TW_EACH_3(f, __VA_ARGS__)
#define TW_EACH_5(f, x, ...) f(x), TW_EACH_4(f, __VA_ARGS__)
#define TW_EACH_6(f, x, ...) f(x), TW_EACH_5(f, __VA_ARGS__)
#define TW_EACH_7(f, x, ...) f(x), TW_EACH_6(f, __VA_ARGS__)
#define TW_EACH_8(f, x, ...) f(x), TW_EACH_7(f, __VA_ARGS__)
#define TW_EACH_9(f, x, ...) f(x), TW_EACH_8(f, __VA_ARGS__)
#define TW_EACH_10(f, x, ...) f(x), TW_EACH_9(f, __VA_ARGS__)
#define TW_EACH_11(f, x, ...) f(x), TW_EACH_10(f, __VA_ARGS__)
#define TW_EACH_12(f, x, ...) f(x), TW_EACH_11(f, __VA_ARGS__)
#define TW_EACH_13(f, x, ...) f(x), TW_EACH_12(f, __VA_ARGS__)
#define TW_EACH_14(f, x, ...) f(x), TW_EACH_13(f, __VA_ARGS__)
#define TW_EACH_15(f, x, ...) f(x), TW_EACH_14(f, __VA_ARGS__)
#define TW_EACH_16(f, x, ...) f(x), TW_EACH_15(f, __VA_ARGS__)
#define TW_EACH_17(f, x, ...) f(x), TW_EACH_16(f, __VA_ARGS__)
#define TW_EACH_18(f, x, ...) f(x), TW_EACH_17(f, __VA_ARGS__)
#define TW_EACH_19(f, x, ...) f(x), TW_EACH_18(f, __VA_ARGS__)
#define TW_EACH_20(f, x, ...) f(x), TW_EACH_19(f, __VA_ARGS__)
#define TW_EACH_21(f, x, ...) f(x), TW_EACH_20(f, __VA_ARGS__)
#define TW_EACH_22(f, x, ...) f(x), TW_EACH_21(f, __VA_ARGS__)
#define TW_EACH_23(f, x, ...) f(x), TW_EACH_22(f, __VA_ARGS__)
#define TW_EACH_24(f, x, ...) f(x), TW_EACH_23(f, __VA_ARGS__)
#define TW_EACH_25(f, x, ...) f(x), TW_EACH_24(f, __VA_ARGS__)
#define TW_EACH_26(f, x, ...) f(x), TW_EACH_25(f, __VA_ARGS__)
#define TW_EACH_27(f, x, ...) f(x), TW_EACH_26(f, __VA_ARGS__)
#define TW_EACH_28(f, x, ...) f(x), TW_EACH_27(f, __VA_ARGS__)
#define TW_EACH_29(f, x, ...) f(x), TW_EACH_28(f, __VA_ARGS__)
#define TW_EACH_30(f, x, ...) f(x), TW_EACH_29(f, __VA_ARGS__)
#define TW_EACH_31(f, x, ...) f(x), TW_EACH_30(f, __VA_ARGS__)
#define TW_EACH_32(f, x, ...) f(x), TW_EACH_31(f, __VA_ARGS__)

#define TW_TO_INT64(x) TW_TO(int64_t, x)
#define TW_SHAPE(...) TW_HOW_MANY(__VA_ARGS__), TW_ARRAY(int64_t, TW_EACH(TW_TO_INT64, __VA_ARGS__))
#define TW_HOST(host, count) TW_HOST_ELEMENT(host), TW_TO_INT64(count)

#define TW_GRID(...) TW_JOIN(TW_GRID_, TW_HOW_MANY(__VA_ARGS__))(__VA_ARGS__)
#define TW_GRID_1(x) TW_GRID_3(x, 1, 1)
#define TW_GRID_2(x, y) TW_GRID_3(x, y, 1)
#define TW_GRID_3(x, y, z) (TW_LITERAL(tw_grid){{TW_TO_INT64(x), TW_TO_INT64(y), TW_TO_INT64(z)}})

// These set only the member in use, since clearing the whole union would cost more than the rest of the argument.
#define TW_DEFINE_ARG(name, type, arg_kind, member) \
    static inline tw_arg tw_arg_##name(type value) \
    { \
        tw_arg arg; \
        arg.kind = arg_kind; \
        arg.as.member = value; \
        return arg; \
    }
TW_DEFINE_ARG(int, int64_t, TW_ARG_INT, i)
TW_DEFINE_ARG(uint, uint64_t, TW_ARG_UINT, u)
TW_DEFINE_ARG(float, float, TW_ARG_FLOAT, f)
TW_DEFINE_ARG(double, double, TW_ARG_DOUBLE, d)
TW_DEFINE_ARG(buffer, const tw_buffer *, TW_ARG_BUFFER, buffer)
TW_DEFINE_ARG(view, tw_view, TW_ARG_VIEW, view)
#undef TW_DEFINE_ARG

static inline tw_arg tw_arg_struct(const void *data, size_t size, size_t align)
{
    tw_arg arg;
    arg.kind = TW_ARG_STRUCT;
    arg.as.record.data = data;
    arg.as.record.size = size;
    arg.as.record.align = align;
    return arg;
}

#ifdef __cplusplus
#include "macros_cxx.h"
#else
#include "macros_c.h"
#endif

#endif
