/* report.html: one page with no script, which loads nothing. */
#pragma once

#include "report/findings.h"

/* The text lives until exit. */
const char *page_of(const struct report *report, const struct findings *findings);
