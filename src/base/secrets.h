/* Making a shell command fit for a report, which its user may pass on. */
#pragma once

/* `command` with "***" in place of what may be a secret: the value of a variable assignment
 * other than a plain compiler setting, a
 * password in a URL, and the value of an option, macro, header or field that is named like a
 * password, a token or a key. It looks inside quotes too. In doubt it hides too much, so the result
 * is for reading, not for running. It lives until exit. */
const char *secrets_hide(const char *command);
