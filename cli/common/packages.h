/* The libraries that pip installs beside the tool. */
#ifndef CLI_COMMON_PACKAGES_H
#define CLI_COMMON_PACKAGES_H

/* Tells the library of the Python packages under the tool's own prefix, if there are any. */
void cli_find_packages(void);

#endif
