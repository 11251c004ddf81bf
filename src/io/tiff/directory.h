/* The little of a directory of tags that is read without libtiff. */
#ifndef CLR_IO_TIFF_DIRECTORY_H
#define CLR_IO_TIFF_DIRECTORY_H

#include "io/tiff/library.h"

/* Replaces a directory's offset by the next one's, or by 0. False if the file ends within it. */
bool clr_tiff_next_directory(uint64_t *offset, clr_tiff_stream *stream);
/* The current page's predictor, which libtiff tells only for some compressions. It is 1 for none.
 */
unsigned clr_tiff_predictor(clr_tiff_stream *stream);

#endif
