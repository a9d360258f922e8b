/* Near its end, <stdio.h> defines getchar() and putchar() here, by calls that should be fast. */
#include "../temper/stdio.h"

#include_next <bits/stdio.h>
