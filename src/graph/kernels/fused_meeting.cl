/* Work-groups that meet between stages, so that one launch can run them all.
 *
 * OpenCL does not say how many groups run at once, and one that waited for another that has no room
 * to start would wait for ever. So only the groups that have started by an agreed moment become
 * members, and they share the work (Sorensen and others, 2016). The last group to leave puts the
 * counters back to zero for the next launch. */

enum { STARTED, MEMBERS, ARRIVALS, DEPARTURES, COUNTERS };

#if INLINE_PTX

/* The looks at MEMBERS after which a group stops waiting for the rest to start. */
#define PATIENCE 16

INLINE uint peek_counter(global uint *counter)
{
    uint value;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
}

INLINE void release_writes(global uint *counter)
{
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

/* OpenCL's own fence would leave stale lines in this unit's cache. */
INLINE uint acquire_writes(global uint *counter)
{
    uint value;
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
}

#else

#define PATIENCE 16384

INLINE uint peek_counter(global uint *counter)
{
    return atomic_add(counter, 0);
}

INLINE void release_writes(global uint *counter)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(counter);
}

INLINE uint acquire_writes(global uint *counter)
{
    uint value = peek_counter(counter);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    return value;
}

#endif

typedef struct {
    uint rank, members; /* a group whose rank is not less came too late */
    uint arrivals;      /* once all members have reached the last meeting */
} Meeting;

INLINE void join_meeting(local Meeting *meeting, global uint *counters)
{
    if (get_local_id(0) == 0) {
        const uint rank = atomic_inc(counters + STARTED), all = get_num_groups(0);
        uint members = 0;
        for (int looks = rank + 1 < all ? PATIENCE : 0; looks && !members; looks--)
            members = peek_counter(counters + MEMBERS);
        if (!members) {
            const uint started = rank + 1 < all ? peek_counter(counters + STARTED) : all;
            members = atomic_cmpxchg(counters + MEMBERS, 0, started);
            if (!members) members = started;
        }
        *meeting = (Meeting){rank, members, 0};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Afterwards each member sees all that any has written. */
INLINE void meet(local Meeting *meeting, global uint *counters)
{
    END_STAGE;
    if (get_local_id(0) == 0 && meeting->rank < meeting->members) {
        const uint arrivals = meeting->arrivals += meeting->members;
        release_writes(counters + ARRIVALS);
        while ((int)(acquire_writes(counters + ARRIVALS) - arrivals) < 0) {}
    }
    END_STAGE;
}

INLINE void leave_meeting(global uint *counters)
{
    if (get_local_id(0) != 0 || atomic_inc(counters + DEPARTURES) + 1 < get_num_groups(0)) return;
    UNROLLED (int counter = 0; counter < COUNTERS; counter++)
        atomic_xchg(counters + counter, 0);
}

#define JOIN_MEETING(block)                                                                        \
    global uint *const counters = (global uint *)(block);                                          \
    local Meeting meeting;                                                                         \
    join_meeting(&meeting, counters);                                                              \
    const uint rank = meeting.rank, members = meeting.members;

/* The first member takes every stage that is one group's work, so the others are dealt from the
 * last member. A group that came too late gets nothing from either. */
#define EACH_GROUP(count)                                                                          \
    _Pragma("nounroll") for (uint group = members - 1 - rank; group < (uint)(count);               \
                             group += members)
#define ONLY_GROUP _Pragma("nounroll") for (uint group = rank; group < 1; group++)
