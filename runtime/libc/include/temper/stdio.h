/* While a process has one thread, a stream needs no lock. These then do what glibc's own macros for
 * getc_unlocked() and the like do, which makes the fields that they use part of its ABI. */
#if defined __GLIBC__ && defined _STDIO_H && !defined __TEMPER_STDIO_H
#define __TEMPER_STDIO_H

#include "path.h"

#define __TEMPER_GET(name, real)                                                                   \
    (__TEMPER_MAY(name, real) && __temper_one_thread &&                                            \
             __stream->_IO_read_ptr < __stream->_IO_read_end                                       \
         ? __TEMPER_HIT(name, *(unsigned char *)__stream->_IO_read_ptr++)                          \
         : real(__stream))

#define __TEMPER_PUT(name, real)                                                                   \
    (__TEMPER_MAY(name, real) && __temper_one_thread &&                                            \
             __stream->_IO_write_ptr < __stream->_IO_write_end                                     \
         ? __TEMPER_HIT(name, (unsigned char)(*__stream->_IO_write_ptr++ = (char)__c))             \
         : real(__c, __stream))

#define __TEMPER_FLAG(name, real, flag)                                                            \
    (__TEMPER_MAY(name, real) && __temper_one_thread                                               \
         ? __TEMPER_HIT(name, (__stream->_flags & (flag)) != 0)                                    \
         : real(__stream))

#if __TEMPER_WANTS(getc)
__TEMPER_REAL(getc);
__TEMPER_OVERRIDE int getc(FILE *__TEMPER_MARKED __stream)
{
    return __TEMPER_GET(getc, __temper_real_getc);
}
#endif

#if __TEMPER_WANTS(fgetc)
__TEMPER_REAL(fgetc);
__TEMPER_OVERRIDE int fgetc(FILE *__TEMPER_MARKED __stream)
{
    return __TEMPER_GET(fgetc, __temper_real_fgetc);
}
#endif

#if __TEMPER_WANTS(ungetc)
__TEMPER_REAL(ungetc);
__TEMPER_OVERRIDE int ungetc(int __c, FILE *__TEMPER_MARKED __stream)
{
    if (__TEMPER_MAY(ungetc, __temper_real_ungetc) && __temper_one_thread &&
        __stream->_IO_read_ptr > __stream->_IO_read_base &&
        (unsigned char)__stream->_IO_read_ptr[-1] == __c) {
        __stream->_IO_read_ptr--;
        __stream->_flags &= ~_IO_EOF_SEEN;
        return __TEMPER_HIT(ungetc, __c);
    }
    return __temper_real_ungetc(__c, __stream);
}
#endif

#if __TEMPER_WANTS(putc)
__TEMPER_REAL(putc);
__TEMPER_OVERRIDE int putc(int __c, FILE *__TEMPER_MARKED __stream)
{
    return __TEMPER_PUT(putc, __temper_real_putc);
}
#endif

#if __TEMPER_WANTS(fputc)
__TEMPER_REAL(fputc);
__TEMPER_OVERRIDE int fputc(int __c, FILE *__TEMPER_MARKED __stream)
{
    return __TEMPER_PUT(fputc, __temper_real_fputc);
}
#endif

#if __TEMPER_WANTS(feof)
__TEMPER_REAL(feof);
__TEMPER_OVERRIDE int __NTH(feof(FILE *__TEMPER_MARKED __stream))
{
    return __TEMPER_FLAG(feof, __temper_real_feof, _IO_EOF_SEEN);
}
#endif

#if __TEMPER_WANTS(ferror)
__TEMPER_REAL(ferror);
__TEMPER_OVERRIDE int __NTH(ferror(FILE *__TEMPER_MARKED __stream))
{
    return __TEMPER_FLAG(ferror, __temper_real_ferror, _IO_ERR_SEEN);
}
#endif

#endif
