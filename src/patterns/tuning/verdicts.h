/* Which shape of each pattern gives right answers on a driver that has not been tested. */
#ifndef CLR_PATTERNS_TUNING_VERDICTS_H
#define CLR_PATTERNS_TUNING_VERDICTS_H

#include "patterns/tuning/tuning.h"

/* A place in the device's list of shapes, counted from 1, or one of these. */
enum { CLR_UNCHECKED = 0, CLR_USUAL_SHAPE = 1, CLR_MOST_SHAPES = 3, CLR_NO_SHAPE_IS_RIGHT = 4 };

extern const char *const clr_pattern_names[CLR_PATTERN_COUNT];

/* A queue that runs a check has the shape that is on trial, in two bits for each pattern. */
static inline int clr_trial_of(uint32_t trials, clr_pattern_kind pattern)
{
    return (int)(trials >> 2 * pattern & 3);
}

static inline uint32_t clr_with_trial(uint32_t trials, clr_pattern_kind pattern, int shape)
{
    return (trials & ~(3U << 2 * pattern)) | (uint32_t)shape << 2 * pattern;
}

/* From the disk cache, or else by running the checks. */
CLARET_MUST_USE claret_status clr_reach_verdict(int *verdict, const claret_queue *queue,
                                                clr_pattern_kind pattern);
claret_status clr_fail_every_shape(const claret_device *device, clr_pattern_kind pattern);

#endif
