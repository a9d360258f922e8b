/* The folder of the launcher's links for one kit and one project, made from the kit's stage. */
#pragma once

/* Makes it in the cache unless it is there, and returns it; or NULL with the failure recorded. */
const char *state_prepare(const char *kit, const char *compiler, const char *root);
