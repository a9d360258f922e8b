/* The functions that have a fast path, one row each. Define __TEMPER_ROW(name, how, gain) first.
 *
 * how:  INLINE    defined in a header of this folder, and compiled into each caller
 *       WRAPPED   defined in a source of the folder above, and reached through the linker's --wrap
 *       FRONTED   wrapped, and a header inlines its commonest case
 *       PRINTS    wrapped, and wrong once a program has registered conversions of its own
 *       STATEFUL  wrapped, and right only if no other linked file calls the function
 * gain: GREAT     a call that takes the fast path saves far more than one that misses it loses
 *       SLIGHT    the two are alike */
__TEMPER_ROW(strcmp, INLINE, SLIGHT)
__TEMPER_ROW(strncmp, INLINE, SLIGHT)
__TEMPER_ROW(memcpy, INLINE, SLIGHT)
__TEMPER_ROW(memcmp, INLINE, SLIGHT)
__TEMPER_ROW(memchr, INLINE, SLIGHT)

__TEMPER_ROW(getc, INLINE, GREAT)
__TEMPER_ROW(fgetc, INLINE, GREAT)
__TEMPER_ROW(ungetc, INLINE, GREAT)
__TEMPER_ROW(putc, INLINE, GREAT)
__TEMPER_ROW(fputc, INLINE, GREAT)
__TEMPER_ROW(feof, INLINE, GREAT)
__TEMPER_ROW(ferror, INLINE, GREAT)
__TEMPER_ROW(iostream, INLINE, GREAT)

__TEMPER_ROW(fmod, INLINE, GREAT)
__TEMPER_ROW(modf, INLINE, SLIGHT)

__TEMPER_ROW(fwrite, WRAPPED, GREAT)
__TEMPER_ROW(fwrite_unlocked, WRAPPED, GREAT)
__TEMPER_ROW(fputs, WRAPPED, GREAT)
__TEMPER_ROW(fputs_unlocked, WRAPPED, GREAT)
__TEMPER_ROW(puts, WRAPPED, GREAT)
__TEMPER_ROW(fread, WRAPPED, SLIGHT)
__TEMPER_ROW(fgets, WRAPPED, SLIGHT)

__TEMPER_ROW(printf, PRINTS, GREAT)
__TEMPER_ROW(fprintf, PRINTS, GREAT)
__TEMPER_ROW(vfprintf, PRINTS, GREAT)
__TEMPER_ROW(sprintf, PRINTS, GREAT)
__TEMPER_ROW(vsprintf, PRINTS, GREAT)
__TEMPER_ROW(snprintf, PRINTS, GREAT)
__TEMPER_ROW(vsnprintf, PRINTS, GREAT)
__TEMPER_ROW(__printf_chk, PRINTS, GREAT)
__TEMPER_ROW(__fprintf_chk, PRINTS, GREAT)
__TEMPER_ROW(__vfprintf_chk, PRINTS, GREAT)
__TEMPER_ROW(__sprintf_chk, PRINTS, GREAT)
__TEMPER_ROW(__vsprintf_chk, PRINTS, GREAT)
__TEMPER_ROW(__snprintf_chk, PRINTS, GREAT)
__TEMPER_ROW(__vsnprintf_chk, PRINTS, GREAT)

__TEMPER_ROW(strtod, WRAPPED, GREAT)
__TEMPER_ROW(strtol, WRAPPED, GREAT)
__TEMPER_ROW(strtoll, WRAPPED, GREAT)
__TEMPER_ROW(strtoul, WRAPPED, GREAT)
__TEMPER_ROW(strtoull, WRAPPED, GREAT)

__TEMPER_ROW(__dynamic_cast, WRAPPED, GREAT)

__TEMPER_ROW(mbrtowc, FRONTED, GREAT)
__TEMPER_ROW(mblen, WRAPPED, GREAT)
__TEMPER_ROW(mbtowc, STATEFUL, GREAT)
__TEMPER_ROW(wcrtomb, WRAPPED, GREAT)
__TEMPER_ROW(wctomb, WRAPPED, GREAT)
__TEMPER_ROW(towlower, WRAPPED, SLIGHT)
__TEMPER_ROW(towupper, WRAPPED, SLIGHT)

__TEMPER_ROW(__ctype_b_loc, INLINE, GREAT)
__TEMPER_ROW(__ctype_tolower_loc, INLINE, GREAT)
__TEMPER_ROW(__ctype_toupper_loc, INLINE, GREAT)
__TEMPER_ROW(isalnum, INLINE, GREAT)
__TEMPER_ROW(isalpha, INLINE, GREAT)
__TEMPER_ROW(isblank, INLINE, GREAT)
__TEMPER_ROW(iscntrl, INLINE, GREAT)
__TEMPER_ROW(isgraph, INLINE, GREAT)
__TEMPER_ROW(islower, INLINE, GREAT)
__TEMPER_ROW(isprint, INLINE, GREAT)
__TEMPER_ROW(ispunct, INLINE, GREAT)
__TEMPER_ROW(isspace, INLINE, GREAT)
__TEMPER_ROW(isupper, INLINE, GREAT)
__TEMPER_ROW(isxdigit, INLINE, GREAT)
__TEMPER_ROW(tolower, INLINE, GREAT)
__TEMPER_ROW(toupper, INLINE, GREAT)
