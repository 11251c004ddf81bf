/* Random numbers from Random123's counter-based generators.
 *
 * A generator is a seed, a stream and a counter; each value of the counter gives a block of 128
 * bits. A fill takes blocks in order for the target's elements in C order, whatever its strides,
 * and moves the counter past them. It runs on the target's queue. The same state gives the same
 * numbers on every device. The lanes of a vector dtype count as elements.
 *
 * A kernel of the caller's gets the same generators from #include <claret/random.cl>. */
#ifndef CLARET_RANDOM_H
#define CLARET_RANDOM_H

#include <claret/array.h>
#include <claret/value.h>

CLARET_BEGIN_DECLS

typedef struct claret_generator claret_generator;

typedef enum claret_random_algorithm {
    CLARET_PHILOX = 0,  /* Philox4x32-10 */
    CLARET_THREEFRY = 1 /* Threefry4x32-20 */
} claret_random_algorithm;

typedef struct claret_random_state {
    uint64_t seed;
    uint64_t stream;  /* streams of one seed are independent */
    uint64_t counter; /* the next block; it wraps around */
} claret_random_state;

/* Starts at stream 0 and counter 0. A generator belongs to no device. */
CLARET_CALL claret_generator_create(claret_generator **out, claret_random_algorithm algorithm,
                                    uint64_t seed);
CLARET_API claret_generator *claret_generator_retain(claret_generator *generator);
CLARET_API void claret_generator_release(claret_generator *generator);

CLARET_API claret_random_algorithm claret_generator_algorithm(const claret_generator *generator);
CLARET_API claret_random_state claret_generator_state(claret_generator *generator);
CLARET_API void claret_generator_set_state(claret_generator *generator, claret_random_state state);
/* Takes a seed from the system: now, and again in each process that is forked from this one, until
 * the state is set. */
CLARET_CALL claret_generator_seed_from_system(claret_generator *generator);
/* Moves the counter past `blocks`, and gives the state from before: for a kernel of the caller's.
 */
CLARET_API claret_random_state claret_generator_advance(claret_generator *generator,
                                                        uint64_t blocks);

/* The blocks themselves, into any integer dtype. */
CLARET_CALL claret_random_bits(claret_array *target, claret_generator *generator);

/* Floats from `low` up to, but never, `high`. */
CLARET_CALL claret_random_uniform(claret_array *target, claret_generator *generator, double low,
                                  double high);

CLARET_CALL claret_random_normal(claret_array *target, claret_generator *generator, double mean,
                                 double deviation);

/* Equally likely integers or bools, from `low` up to `high`, which is among them only with
 * `endpoint`. The bounds are integer numbers. */
CLARET_CALL claret_random_integers(claret_array *target, claret_generator *generator,
                                   claret_value low, claret_value high, bool endpoint);

/* The int64 numbers below `count`, in a random order. */
CLARET_CALL claret_random_permutation(claret_array **out, claret_queue *queue,
                                      claret_generator *generator, int64_t count);
/* `count` different int64 numbers below `population`, in a random order. Time and memory are in
 * proportion to `count`. It may wait for the device. */
CLARET_CALL claret_random_sample(claret_array **out, claret_queue *queue,
                                 claret_generator *generator, int64_t population, int64_t count);

CLARET_END_DECLS

#endif
