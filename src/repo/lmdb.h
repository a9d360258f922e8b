/* Finding the entries in a generation of format 1, which LMDB 0.9 wrote. LMDB itself trusts its
 * file, and faults on a damaged one. */
#pragma once

#include "repo/store_file.h"

/* Appends the place of every entry that damage does not hide. */
enum store_status lmdb_list(struct store_file *file, place_list *places);
