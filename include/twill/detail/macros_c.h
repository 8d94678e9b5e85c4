// The half of macros.h that is C. It uses builtins of gcc and clang, in ways that -pedantic accepts.
#ifndef TW_DETAIL_MACROS_C_H
#define TW_DETAIL_MACROS_C_H

#define TW_TO(type, x) ((type)(x))
#define TW_LITERAL(type) (type)
#define TW_ARRAY(type, ...) ((type const[]){__VA_ARGS__})
#define TW_OPTIONS(...) TW_ARRAY(const char *, __VA_ARGS__, NULL)

// Under sizeof, handing a float to the builtin draws no warning about its promotion.
#define TW_CLASS(x) sizeof(char[__builtin_classify_type(x)])
#define TW_IS_POINTER(x) (TW_CLASS(x) == 5)
#define TW_IS_REAL(x) (TW_CLASS(x) == 8)
#define TW_IS_RECORD(x) (TW_CLASS(x) / 2 == 6) // a struct is 12, and a union 13
// The type of a value: an array becomes a pointer, and qualifiers go.
#define TW_TYPE_OF(x) __typeof__(((void)0, (x)))

// Stands for `void`, which has no size.
typedef struct tw_untyped {
    char unused;
} tw_untyped;

// clang-format off
#define TW_KIND_OF(x) \
    _Generic((x), \
        bool: TW_ELEMENT_BOOL, \
        char: TW_ELEMENT_INT, signed char: TW_ELEMENT_INT, unsigned char: TW_ELEMENT_UINT, \
        short: TW_ELEMENT_INT, unsigned short: TW_ELEMENT_UINT, \
        int: TW_ELEMENT_INT, unsigned: TW_ELEMENT_UINT, \
        long: TW_ELEMENT_INT, unsigned long: TW_ELEMENT_UINT, \
        long long: TW_ELEMENT_INT, unsigned long long: TW_ELEMENT_UINT, \
        float: TW_ELEMENT_FLOAT, double: TW_ELEMENT_FLOAT, long double: TW_ELEMENT_FLOAT, \
        tw_untyped: TW_ELEMENT_VOID, \
        default: TW_ELEMENT_STRUCT)
#define TW_ELEMENT(T) ((tw_element){TW_KIND_OF(*(__typeof__(T) *)0), _Alignof(T), sizeof(T)})

// From a pointer to an array, a pointer to its first element. Any other pointer stays as it is.
#define TW_PEEL(p) __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(*(p)), TW_TYPE_OF(*(p))), (p), *(p))

// The innermost element that `host`, which is not evaluated, points to.
#define TW_HOST_ELEMENT(host) \
    __extension__({ \
        __auto_type tw_host = 1 ? 0 : (host); \
        __auto_type tw_rank6 = _Generic(tw_host, void *: (tw_untyped *)0, const void *: (tw_untyped *)0, \
                                        default: tw_host); \
        __auto_type tw_rank5 = TW_PEEL(tw_rank6); \
        __auto_type tw_rank4 = TW_PEEL(tw_rank5); \
        __auto_type tw_rank3 = TW_PEEL(tw_rank4); \
        __auto_type tw_rank2 = TW_PEEL(tw_rank3); \
        __auto_type tw_rank1 = TW_PEEL(tw_rank2); \
        TW_ELEMENT(__typeof__(*TW_PEEL(tw_rank1))); \
    })

#define TW_VIEW(x) _Generic((x), tw_view: tw_view_same, default: tw_view_of)(x)

// Bit-fields have types that cannot be named, so the integers are what is left over.
#define TW_ARG(x) \
    _Generic((x), \
        tw_arg: tw_arg_same, \
        tw_view: tw_arg_view, \
        float: tw_arg_float, \
        long double: tw_arg_long_double, \
        unsigned long: tw_arg_uint, \
        unsigned long long: tw_arg_uint, \
        default: __builtin_choose_expr(TW_IS_POINTER(x), tw_arg_buffer, \
                 __builtin_choose_expr(TW_IS_REAL(x), tw_arg_double, tw_arg_int)))(x)

#define TW_STRUCT(...) TW_STRUCT_OF((__VA_ARGS__))
#define TW_STRUCT_OF(x) tw_arg_struct((TW_TYPE_OF(x)[1]){x}, sizeof(TW_TYPE_OF(x)), _Alignof(TW_TYPE_OF(x)))

// As TW_ARG, but a bare struct will do. Both arms must compile, so the one that is not taken is given a 0.
#define TW_IS_BARE(x) _Generic((x), tw_arg: 0, default: TW_IS_RECORD(x))
#define TW_VALUE(x) \
    __builtin_choose_expr(TW_IS_BARE(x), TW_STRUCT_OF(__builtin_choose_expr(TW_IS_BARE(x), x, 0)), \
                          TW_ARG(__builtin_choose_expr(TW_IS_BARE(x), 0, x)))
// clang-format on

// The grid is the first of the variable arguments, since ISO C wants at least one.
#define TW_LAUNCH(stream, kernel, ...) TW_JOIN(TW_LAUNCH_, TW_ANY_MORE(__VA_ARGS__))(stream, kernel, __VA_ARGS__)
#define TW_ANY_MORE(...) \
    TW_PICK_34TH(__VA_ARGS__, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, \
                 SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, SOME, \
                 SOME, NONE, 0)
#define TW_LAUNCH_NONE(stream, kernel, grid) tw_launch_args(stream, kernel, grid, NULL, 0)
#define TW_LAUNCH_SOME(stream, kernel, grid, ...) \
    tw_launch_args(stream, kernel, grid, TW_ARRAY(tw_arg, TW_EACH(TW_ARG, __VA_ARGS__)), TW_HOW_MANY(__VA_ARGS__))

static inline tw_view tw_view_same(tw_view view)
{
    return view;
}

static inline tw_arg tw_arg_same(tw_arg arg)
{
    return arg;
}

static inline tw_arg tw_arg_long_double(long double value)
{
    return tw_arg_double((double)value);
}

#endif
