/* While a process has one thread, a stream needs no lock. These then do what glibc's own macros for
 * getc_unlocked() and the like do, which makes the fields that they use part of its ABI. */
#ifndef __TEMPER_STDIO_H
#define __TEMPER_STDIO_H

#include "path.h"

#define __TEMPER_GET(name)                                                                         \
    (__TEMPER_MAY(name, name) && __temper_one_thread &&                                            \
             __stream->_IO_read_ptr < __stream->_IO_read_end                                       \
         ? __TEMPER_HIT(name, *(unsigned char *)__stream->_IO_read_ptr++)                          \
         : __TEMPER_REAL(name)(__stream))

#define __TEMPER_PUT(name)                                                                         \
    (__TEMPER_MAY(name, name) && __temper_one_thread &&                                            \
             __stream->_IO_write_ptr < __stream->_IO_write_end                                     \
         ? __TEMPER_HIT(name, (unsigned char)(*__stream->_IO_write_ptr++ = (char)__c))             \
         : __TEMPER_REAL(name)(__c, __stream))

#define __TEMPER_FLAG(name, flag)                                                                  \
    (__TEMPER_MAY(name, name) && __temper_one_thread                                               \
         ? __TEMPER_HIT(name, (__stream->_flags & (flag)) != 0)                                    \
         : __TEMPER_REAL(name)(__stream))

#if __TEMPER_WANTS(getc) && !defined getc
__TEMPER_INLINE int getc(FILE *__stream)
{
    return __TEMPER_GET(getc);
}
#endif

#if __TEMPER_WANTS(fgetc) && !defined fgetc
__TEMPER_INLINE int fgetc(FILE *__stream)
{
    return __TEMPER_GET(fgetc);
}
#endif

#if __TEMPER_WANTS(ungetc) && !defined ungetc
__TEMPER_INLINE int ungetc(int __c, FILE *__stream)
{
    if (__TEMPER_MAY(ungetc, ungetc) && __temper_one_thread &&
        __stream->_IO_read_ptr > __stream->_IO_read_base &&
        (unsigned char)__stream->_IO_read_ptr[-1] == __c) {
        __stream->_IO_read_ptr--;
        __stream->_flags &= ~_IO_EOF_SEEN;
        return __TEMPER_HIT(ungetc, __c);
    }
    return __TEMPER_REAL(ungetc)(__c, __stream);
}
#endif

#if __TEMPER_WANTS(putc) && !defined putc
__TEMPER_INLINE int putc(int __c, FILE *__stream)
{
    return __TEMPER_PUT(putc);
}
#endif

#if __TEMPER_WANTS(fputc) && !defined fputc
__TEMPER_INLINE int fputc(int __c, FILE *__stream)
{
    return __TEMPER_PUT(fputc);
}
#endif

#if __TEMPER_WANTS(feof) && !defined feof
__TEMPER_INLINE int __NTH(feof(FILE *__stream))
{
    return __TEMPER_FLAG(feof, _IO_EOF_SEEN);
}
#endif

#if __TEMPER_WANTS(ferror) && !defined ferror
__TEMPER_INLINE int __NTH(ferror(FILE *__stream))
{
    return __TEMPER_FLAG(ferror, _IO_ERR_SEEN);
}
#endif

#endif
