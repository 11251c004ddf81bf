/* Atomic additions that return nothing. CLARET_INLINE_PTX allows instructions of PTX, whose
 * float version treats denormals as zero. */
#ifndef CLARET_ATOMICS
#define CLARET_ATOMICS

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLARET_ATOMIC_DOUBLE 1
#endif
#endif

/* Starts from a guess of zero, since a plain read would race. */
#define CLARET_ADD_BY_EXCHANGE(name, space, T, Bits, exchange)                                     \
    static inline void name(volatile space T *claret_sum, T claret_more)                           \
    {                                                                                              \
        Bits claret_seen = 0, claret_guess;                                                        \
        do {                                                                                       \
            claret_guess = claret_seen;                                                            \
            claret_seen = exchange((volatile space Bits *)claret_sum, claret_guess,                \
                                   as_##Bits(as_##T(claret_guess) + claret_more));                 \
        } while (claret_seen != claret_guess);                                                     \
    }

/* The halves are right once all additions have ended. */
#define CLARET_ADD_BY_HALVES(name, space)                                                          \
    static inline void name(volatile space ulong *claret_sum, ulong claret_more)                   \
    {                                                                                              \
        volatile space uint *claret_half = (volatile space uint *)claret_sum;                      \
        uint claret_low = (uint)claret_more, claret_high = (uint)(claret_more >> 32);              \
        claret_high += atomic_add(claret_half, claret_low) > ~claret_low;                          \
        if (claret_high) atomic_add(claret_half + 1, claret_high);                                 \
    }

#define CLARET_ADD_BY_PTX(name, space, T, instruction, R)                                          \
    static inline void name(volatile space T *claret_sum, T claret_more)                           \
    {                                                                                              \
        __asm__ volatile(instruction " [%0], %1;" ::"l"((ulong)claret_sum), R(claret_more)         \
                         : "memory");                                                              \
    }

#define claret_atomic_add_uint(sum, more) ((void)atomic_add(sum, more))
#define claret_atomic_add_local_uint claret_atomic_add_uint

#ifdef cl_khr_int64_base_atomics
#define claret_atomic_add_ulong(sum, more) ((void)atom_add(sum, (ulong)(more)))
#else
CLARET_ADD_BY_HALVES(claret_atomic_add_ulong, global)
#endif
CLARET_ADD_BY_HALVES(claret_atomic_add_local_ulong, local)

#if CLARET_INLINE_PTX
CLARET_ADD_BY_PTX(claret_atomic_add_float, global, float, "red.global.add.f32", "f")
CLARET_ADD_BY_PTX(claret_atomic_add_local_float, local, float, "red.shared.add.f32", "f")
#else
CLARET_ADD_BY_EXCHANGE(claret_atomic_add_float, global, float, uint, atomic_cmpxchg)
CLARET_ADD_BY_EXCHANGE(claret_atomic_add_local_float, local, float, uint, atomic_cmpxchg)
#endif

#ifdef CLARET_ATOMIC_DOUBLE
#if CLARET_INLINE_PTX
CLARET_ADD_BY_PTX(claret_atomic_add_double, global, double, "red.global.add.f64", "d")
CLARET_ADD_BY_PTX(claret_atomic_add_local_double, local, double, "red.shared.add.f64", "d")
#else
CLARET_ADD_BY_EXCHANGE(claret_atomic_add_double, global, double, ulong, atom_cmpxchg)
CLARET_ADD_BY_EXCHANGE(claret_atomic_add_local_double, local, double, ulong, atom_cmpxchg)
#endif
#endif

#endif
