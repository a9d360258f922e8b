/* ostream::put(), which << calls for a character. */
#include "../temper/iostream.h"

#if defined __TEMPER_STREAMS && !defined __TEMPER_HAS_OSTREAM_TCC
#define __TEMPER_HAS_OSTREAM_TCC
namespace std
{
template <> __TEMPER_INLINE_MEMBER ostream &ostream::put(char __c)
{
    __temper_buffer *__buffer = __temper_buffer_of(*this);
    if (__buffer && __buffer->__put < __buffer->__put_end)
        *__buffer->__put++ = __c;
    else if (_IO_FILE *__file = __buffer ? __TEMPER_FILE_WITH_ROOM(__buffer, 0, __temper_overflow,
                                                                   "8overflowEi", putc)
                                         : 0)
        *__file->_IO_write_ptr++ = __c;
    else
        return __TEMPER_MEMBER(ostream & (*)(ostream *, char), "_ZNSo3putEc")(this, __c);
    return __TEMPER_HIT(iostream, *this);
}
} // namespace std
#endif

#include_next <bits/ostream.tcc>
