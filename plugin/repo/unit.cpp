/* The plugin's C++ as one unit, because LLVM's headers take far longer to compile than it does.
 * Each file also compiles alone. */

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "plugin/repo/body_reader.cpp"
#include "plugin/repo/body_writer.cpp"
#include "plugin/repo/codegen.cpp"
#include "plugin/repo/machine_reader.cpp"
#include "plugin/repo/machine_writer.cpp"
#include "plugin/repo/memo.cpp"
#include "plugin/repo/optimiser.cpp"
#include "plugin/repo/plugin.cpp"
#include "plugin/repo/reader.cpp"
#include "plugin/repo/writer.cpp"
/* NOLINTEND(bugprone-suspicious-include) */
