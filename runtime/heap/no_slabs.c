/* Linked for huge pages alone: every block is then the C library's. */
#include "heap.h"

const bool temper_no_slabs = true;
