/* Every string that comes from a report passes through this on its way into the page. */
#pragma once

/* NULL gives "". The text lives until exit. */
const char *escaped(const char *text);
