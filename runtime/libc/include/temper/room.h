/* What the fast paths that write to a stream of the C library share. */
#ifndef __TEMPER_ROOM_H
#define __TEMPER_ROOM_H

#include "path.h"

#include <bits/types/struct_FILE.h>

/* How many bytes the library would simply append to the stream's buffer. */
__TEMPER_INLINE __SIZE_TYPE__ __temper_room(const struct _IO_FILE *__stream)
{
    enum { __unbuffered = 0x2, __no_writes = 0x8, __line_buffered = 0x200 };
    if (!__temper_one_thread || __stream->_mode >= 0 ||
        __stream->_flags & (__unbuffered | __no_writes | __line_buffered))
        return 0;
    const char *__next = __stream->_IO_write_ptr, *__end = __stream->_IO_write_end;
    return __next < __end ? (__SIZE_TYPE__)(__end - __next) : 0;
}

#endif
