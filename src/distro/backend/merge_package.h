/* Writes the source of llvm-pgo-profdata, the package that merges the training's profiles. It
 * reads them from where their packages install them, or from $LLVM_PGO_INPUTS if that is set. */
#pragma once

#include "distro/backend/backend.h"

#define MERGED_PROFILE "llvm-pgo.profdata"
/* The label of the input that an earlier training gave. No package can have this name. */
#define EARLIER_LABEL "@earlier"

/* Where a profile lies below the folder of inputs. */
const char *merge_input_path(const char *folder, const char *label);

bool merge_package_write(const struct job *job, const struct package_training *training,
                         bool with_earlier, bool rpm, struct source *source);
