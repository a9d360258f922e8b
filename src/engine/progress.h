/* What `temper optimize` is doing, on stderr: a running line on a terminal, plain lines in a log.
 */
#pragma once

#include "base/diag.h"

void progress_begin(const char *format, ...) PRINTF(1, 2);
/* Ends the line with its duration and `outcome`, which may be NULL. */
void progress_end(const char *outcome);
/* Text such as "about 2 min left", or NULL, to show after each activity from now on. Borrowed. */
void progress_outlook(const char *text);
/* Clears the running line, for a message that comes during an activity. */
void progress_make_room(void);
