/* Tuning malloc for a short command that goes through much memory. */
#pragma once

/* Call once, before any thread starts. Freed memory is then kept for reuse instead of going back to
 * the system, and all but the first megabyte is in huge pages where the kernel offers them. */
void heap_use_huge_pages(void);
