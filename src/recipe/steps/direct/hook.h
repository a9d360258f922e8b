/* The launcher's part in `direct-calls`: it has the planner rewrite the bitcode of each LTO link of
 * a shared library.
 *
 * The planner is given the folder of twins, and a folder with the file DIRECT_REQUEST. Each line
 * "module NAME" of that names a twin that is sure to be linked. Each line "local SYMBOL" names one
 * that the link will not export. The planner writes the Nth module, from 0, to the file "N" there.
 */
#pragma once

#define DIRECT_REQUEST "request"

extern const struct hook direct_calls_hook;
