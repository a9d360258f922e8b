/* The members of istream that read one character. */
#include "../temper/iostream.h"

#if defined __TEMPER_STREAMS && !defined __TEMPER_HAS_ISTREAM_TCC
#define __TEMPER_HAS_ISTREAM_TCC
namespace std
{
template <> __TEMPER_INLINE_MEMBER int istream::peek()
{
    __temper_buffer *__buffer = __temper_buffer_of(*this);
    if (!__buffer || __buffer->__get >= __buffer->__get_end)
        return __TEMPER_MEMBER(int (*)(istream *), "_ZNSi4peekEv")(this);
    _M_gcount = 0;
    return __TEMPER_HIT(iostream, (unsigned char)*__buffer->__get);
}

template <> __TEMPER_INLINE_MEMBER int istream::get()
{
    __temper_buffer *__buffer = __temper_buffer_of(*this);
    if (!__buffer || __buffer->__get >= __buffer->__get_end)
        return __TEMPER_MEMBER(int (*)(istream *), "_ZNSi3getEv")(this);
    _M_gcount = 1;
    return __TEMPER_HIT(iostream, (unsigned char)*__buffer->__get++);
}

template <> __TEMPER_INLINE_MEMBER istream &istream::get(char &__c)
{
    __temper_buffer *__buffer = __temper_buffer_of(*this);
    if (!__buffer || __buffer->__get >= __buffer->__get_end)
        return __TEMPER_MEMBER(istream & (*)(istream *, char &), "_ZNSi3getERc")(this, __c);
    _M_gcount = 1;
    __c = *__buffer->__get++;
    return __TEMPER_HIT(iostream, *this);
}
} // namespace std
#endif

#include_next <bits/istream.tcc>
