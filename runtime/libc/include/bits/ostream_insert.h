/* All of libstdc++'s << for strings come here. This overload is preferred for those of char. */
#ifndef __TEMPER_HAS_OSTREAM_INSERT_H
#define __TEMPER_HAS_OSTREAM_INSERT_H
#include_next <bits/ostream_insert.h>

#include "../temper/iostream.h"

#ifdef __TEMPER_STREAMS
namespace std
{
/* Whether the buffer's xsputn() is streambuf's, or filebuf's, which calls that for a short text. */
__TEMPER_INLINE bool __temper_appends(const __temper_buffer *__buffer, streamsize __n)
{
    void *__xsputn = __buffer->__virtuals[__temper_xsputn];
    if (__xsputn ==
        __TEMPER_MEMBER(void *, "_ZNSt15basic_streambufIcSt11char_traitsIcEE6xsputnEPKcl"))
        return true;
    return __n < 1024 &&
           __xsputn ==
               __TEMPER_MEMBER(void *, "_ZNSt13basic_filebufIcSt11char_traitsIcEE6xsputnEPKcl");
}

/* The pointer that the library would append `__n` bytes at and move, or null. */
__TEMPER_INLINE char **__temper_place_for(__temper_buffer *__buffer, streamsize __n)
{
    if (__n < __buffer->__put_end - __buffer->__put)
        return __temper_appends(__buffer, __n) ? &__buffer->__put : 0;
    _IO_FILE *__file =
        __TEMPER_FILE_WITH_ROOM(__buffer, size_t(__n), __temper_xsputn, "6xsputnEPKcl", fwrite);
    return __file ? &__file->_IO_write_ptr : 0;
}

template <typename _Traits>
inline __attribute__((__visibility__("hidden"))) basic_ostream<char, _Traits> &
__ostream_insert(basic_ostream<char, _Traits> &__out, const char *__s, streamsize __n)
{
    __temper_buffer *__buffer = __temper_buffer_of(__out);
    char **__place = __buffer && !__out.width() && __n > 0 ? __temper_place_for(__buffer, __n) : 0;
    if (!__place)
        return std::__ostream_insert<char, _Traits>(__out, __s, __n);
    char *__to = *__place;
    *__place = __to + __n;
    _Traits::copy(__to, __s, (size_t)__n);
    return __TEMPER_HIT(iostream, __out);
}
} // namespace std
#endif
#endif
