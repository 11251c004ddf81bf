/* Opens shared libraries at run time: the system's, or those that pip installs. */
#ifndef CLR_BASE_SHARED_LIBRARY_H
#define CLR_BASE_SHARED_LIBRARY_H

/* Opens the first candidate that loads, or gives NULL. They are parted by spaces. One with a slash
 * is a pattern under the folders of claret_set_package_folders; any other is the system's. */
void *clr_library_open(const char *candidates);
/* The first of the names, which are parted by spaces, that the library has; or NULL. */
void *clr_library_find(void *handle, const char *names);

#endif
