// The half of macros.h that is C++.
#if defined(__cplusplus) && !defined(TW_DETAIL_MACROS_CXX_H)
#define TW_DETAIL_MACROS_CXX_H

#define TW_TO(type, x) static_cast<type>(x)
#define TW_LITERAL(type) type
#define TW_ARRAY(type, ...) (std::initializer_list<type>{__VA_ARGS__}.begin())
#define TW_OPTIONS(...) TW_ARRAY(const char *, __VA_ARGS__, nullptr)
#define TW_ELEMENT(T) (tw_detail::element<T>())
#define TW_HOST_ELEMENT(host) tw_detail::host_element<decltype(host)>()
#define TW_VIEW(x) tw_detail::view(x)
#define TW_ARG(x) tw_detail::arg(x)
#define TW_VALUE(x) tw_detail::arg(x)
#define TW_STRUCT(...) tw_detail::arg(__VA_ARGS__)
#define TW_LAUNCH(...) tw_detail::launch(__VA_ARGS__)

extern "C++" {
#include <initializer_list>
#include <type_traits>

namespace tw_detail
{

// An enum's integer type, and any other type itself.
template <class T, bool = std::is_enum<T>::value> struct plain : std::remove_cv<T> {
};
template <class T> struct plain<T, true> : std::underlying_type<T> {
};

template <class T, class Plain = typename plain<T>::type> constexpr tw_element_kind kind()
{
    return std::is_same<Plain, bool>::value                                   ? TW_ELEMENT_BOOL
           : std::is_floating_point<Plain>::value                             ? TW_ELEMENT_FLOAT
           : std::is_signed<Plain>::value || std::is_same<Plain, char>::value ? TW_ELEMENT_INT
           : std::is_unsigned<Plain>::value                                   ? TW_ELEMENT_UINT
                                                                              : TW_ELEMENT_STRUCT;
}

template <class T> constexpr tw_element element()
{
    static_assert(std::is_trivially_copyable<T>::value, "Twill copies elements and arguments as bytes");
    return tw_element{kind<T>(), alignof(T), sizeof(T)};
}

template <> constexpr tw_element element<void>()
{
    return tw_element{TW_ELEMENT_VOID, 1, 1};
}

template <class Host, class Pointer = typename std::decay<Host>::type> constexpr tw_element host_element()
{
    using Pointee = typename std::remove_pointer<Pointer>::type;
    using Innermost = typename std::remove_cv<typename std::remove_all_extents<Pointee>::type>::type;
    return element<typename std::conditional<std::is_pointer<Pointer>::value, Innermost, void>::type>();
}

inline tw_view view(const tw_view &value)
{
    return value;
}

inline tw_view view(const tw_buffer *buffer)
{
    return (tw_view_of)(buffer);
}

template <class T, tw_element_kind Kind>
using arg_if =
    typename std::enable_if<kind<T>() == Kind && !std::is_convertible<T, const volatile void *>::value, tw_arg>::type;

template <class T> arg_if<T, TW_ELEMENT_BOOL> arg(T value)
{
    return tw_arg_int(static_cast<int64_t>(value));
}

template <class T> arg_if<T, TW_ELEMENT_INT> arg(T value)
{
    return tw_arg_int(static_cast<int64_t>(value));
}

template <class T> arg_if<T, TW_ELEMENT_UINT> arg(T value)
{
    return tw_arg_uint(static_cast<uint64_t>(value));
}

template <class T> arg_if<T, TW_ELEMENT_FLOAT> arg(T value)
{
    return tw_arg_double(static_cast<double>(value));
}

template <class T> arg_if<T, TW_ELEMENT_STRUCT> arg(const T &value)
{
    return tw_arg_struct(&value, element<T>().size, element<T>().align);
}

inline tw_arg arg(float value)
{
    return tw_arg_float(value);
}

inline tw_arg arg(const tw_buffer *buffer)
{
    return tw_arg_buffer(buffer);
}

inline tw_arg arg(const tw_view &value)
{
    return tw_arg_view(value);
}

inline tw_arg arg(const tw_arg &value)
{
    return value;
}

template <class... Args>
TW_CHECKED tw_status launch(tw_stream *stream, tw_kernel *kernel, tw_grid grid, const Args &...args)
{
    return tw_launch_args(stream, kernel, grid, TW_ARRAY(tw_arg, arg(args)...), sizeof...(args));
}

} // namespace tw_detail
}

#endif
