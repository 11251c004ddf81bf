/* The reducer of the least and the greatest Value together. NaN wins both. */

#if VALUE_BYTES == 4
/* A CPU's compiler vectorises this, and not the struct. */
typedef ulong Total;
#define BOTH(least, greatest) (as_uint(least) | (ulong)as_uint(greatest) << 32)
#define LEAST(total) AS_VALUE((uint)(total))
#define GREATEST(total) AS_VALUE((uint)((total) >> 32))
#elif VALUE_BYTES == 1 && defined CLR_FRAGILE_STRUCT_CASTS
/* One compiler garbles a struct of two bytes. */
typedef ushort Total;
#define BOTH(least, greatest) ((uchar)(least) | (uchar)(greatest) << 8)
#define LEAST(total) ((Value)(total))
#define GREATEST(total) ((Value)((total) >> 8))
#else
typedef struct {
    Value least, greatest;
} Total;
#define BOTH(least, greatest) ((Total){least, greatest})
#define LEAST(total) (total).least
#define GREATEST(total) (total).greatest
#endif
typedef Total Result;

INLINE Total pair(Value least, Value greatest)
{
    return BOTH(least, greatest);
}

INLINE Total neutral(void)
{
    return pair(HIGHEST, LOWEST);
}

INLINE Total combine(Total a, Total b)
{
    Value least = LEAST(a), greatest = GREATEST(a);
    return pair(least < LEAST(b) || least != least ? least : LEAST(b),
                greatest > GREATEST(b) || greatest != greatest ? greatest : GREATEST(b));
}

INLINE Result finish(Total total, ulong unused)
{
    return total;
}
