/* What the fast paths of libstdc++'s streams share. Where a stream is in good order and its buffer
 * has the character or the room, all that the library does is to copy and move a pointer. That
 * rests on how one release is written. */
#ifndef __TEMPER_IOSTREAM_H
#define __TEMPER_IOSTREAM_H

#include "path.h"

#if __TEMPER_WANTS(iostream) && _GLIBCXX_RELEASE == 12
#define __TEMPER_STREAMS 1
#include "room.h"

/* The row is no function, so another one stands for the shared library in the training. */
extern "C" void __temper_landmark() __asm__("gnu_get_libc_version");
#define __TEMPER_MAY_STREAM __TEMPER_MAY(iostream, __temper_landmark)

/* The address of a member in the library, which C++ cannot name if it is protected or inlined. */
#define __TEMPER_MEMBER(type, symbol)                                                              \
    __extension__({                                                                                \
        void *__address;                                                                           \
        __asm__("mov{q " symbol "@GOTPCREL(%%rip), %0| %0, [rip+" symbol "@GOTPCREL]}"             \
                : "=r"(__address));                                                                \
        (type) __address;                                                                          \
    })

/* The start of a std::streambuf, which is part of the library's ABI. */
struct __attribute__((__may_alias__)) __temper_buffer {
    void **__virtuals;
    char *__get_start, *__get, *__get_end, *__put_start, *__put, *__put_end;
    void *__locale;
};

/* Places in its table of virtual functions. */
enum { __temper_xsputn = 12, __temper_overflow = 13 };

/* cout has no buffer of its own, and passes all on to a stream of the C library. This is that
 * stream, if the buffer is of that kind and `__n` bytes would only be appended; or null. */
#define __TEMPER_FILE_WITH_ROOM(buffer, n, member, symbol, function)                               \
    ((buffer)->__virtuals[member] ==                                                               \
                 __TEMPER_MEMBER(                                                                  \
                     void *, "_ZN9__gnu_cxx18stdio_sync_filebufIcSt11char_traitsIcEE" symbol) &&   \
             __TEMPER_USABLE(function) && (n) < __temper_room(*(_IO_FILE **)((buffer) + 1))        \
         ? *(_IO_FILE **)((buffer) + 1)                                                            \
         : 0)

/* The buffer of a stream that has nothing to flush before or after an operation, or null. */
template <typename _Stream>
inline __attribute__((__always_inline__)) __temper_buffer *__temper_buffer_of(_Stream &__stream)
{
    if (!__TEMPER_MAY_STREAM || !__stream.good() || __stream.tie() ||
        (__stream.flags() & _Stream::unitbuf))
        return 0;
    return reinterpret_cast<__temper_buffer *>(__stream.rdbuf());
}
#endif

#endif
