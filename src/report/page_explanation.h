/* The part of the page that says why: each benchmark, the time, the parts and the training. */
#pragma once

#include "base/buffer.h"
#include "report/report.h"

void page_add_explanation(struct buffer *page, const struct report *report);
