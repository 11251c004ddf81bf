/* The state of a random generator, which threads may share. */
#include "base/alloc.h"
#include "base/error.h"
#include "base/refs.h"

#include <claret/random.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct claret_generator {
    clr_refs refs;
    claret_random_algorithm algorithm;
    pthread_mutex_t lock;
    claret_random_state state;
    pid_t seeded_for; /* the process that took the seed from the system; 0 for the caller's seed */
};

claret_status claret_generator_create(claret_generator **out, claret_random_algorithm algorithm,
                                      uint64_t seed)
{
    CLR_OUTPUT(out);
    if (algorithm != CLARET_PHILOX && algorithm != CLARET_THREEFRY)
        return clr_fail(CLARET_ERROR_VALUE, "%d is not a random algorithm", (int)algorithm);
    claret_generator *generator = clr_alloc(sizeof *generator);
    if (!generator) return CLARET_ERROR_MEMORY;
    atomic_init(&generator->refs, 1);
    generator->algorithm = algorithm;
    pthread_mutex_init(&generator->lock, NULL);
    generator->state = (claret_random_state){.seed = seed};
    generator->seeded_for = 0;
    *out = generator;
    return CLARET_OK;
}

claret_generator *claret_generator_default(void)
{
    /* No process has this id, so the first use takes a seed. */
    static claret_generator shared = {1, CLARET_PHILOX, PTHREAD_MUTEX_INITIALIZER, {0}, -1};
    return &shared;
}

claret_generator *claret_generator_retain(claret_generator *generator)
{
    if (generator) clr_refs_add(&generator->refs);
    return generator;
}

void claret_generator_release(claret_generator *generator)
{
    if (!generator || !clr_refs_drop(&generator->refs)) return;
    pthread_mutex_destroy(&generator->lock);
    free(generator);
}

claret_random_algorithm claret_generator_algorithm(const claret_generator *generator)
{
    return generator->algorithm;
}

claret_random_state claret_generator_state(claret_generator *generator)
{
    return claret_generator_advance(generator, 0);
}

void claret_generator_set_state(claret_generator *generator, claret_random_state state)
{
    pthread_mutex_lock(&generator->lock);
    generator->state = state;
    generator->seeded_for = 0;
    pthread_mutex_unlock(&generator->lock);
}

static bool take_seed(claret_generator *generator)
{
    generator->seeded_for = getpid();
    return getentropy(&generator->state.seed, sizeof generator->state.seed) == 0;
}

claret_status claret_generator_seed_from_system(claret_generator *generator)
{
    CLR_REQUIRE(generator);
    pthread_mutex_lock(&generator->lock);
    int error = take_seed(generator) ? 0 : errno;
    pthread_mutex_unlock(&generator->lock);
    return error
               ? clr_fail(CLARET_ERROR_UNSUPPORTED, "the system gives no seed: %s", strerror(error))
               : CLARET_OK;
}

claret_random_state claret_generator_advance(claret_generator *generator, uint64_t blocks)
{
    pthread_mutex_lock(&generator->lock);
    /* This call cannot fail, and the process's id is enough to part a child from its siblings. */
    if (generator->seeded_for && generator->seeded_for != getpid() && !take_seed(generator))
        generator->state.seed += (uint64_t)generator->seeded_for;
    claret_random_state before = generator->state;
    generator->state.counter += blocks;
    pthread_mutex_unlock(&generator->lock);
    return before;
}
