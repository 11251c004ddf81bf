/* A group computes one square tile of a product, from strips of its operands in local memory. Its
 * work-items form a square of SIDE by SIDE: on a CPU, one. */

#define GROUP (SIDE * SIDE)
#define SHARE (TILE / SIDE)
#define UNROLLED _Pragma("unroll") for
#if GROUP > 1
#define FOR_SHARE UNROLLED /* so that the sums stay in registers */
#else
#define FOR_SHARE for
#endif

#if IS_HALF
typedef float Sum;
#define READ(address) vload_half(0, (global const half *)(address))
#define WRITE(address, sum) vstore_half_rte(sum, 0, (global half *)(address))
#elif IS_BOOL
typedef uint Sum;
#define READ(address) (*(address) != 0)
#define WRITE(address, sum) (*(address) = (sum))
#else
/* Unsigned arithmetic wraps to the same bits as signed. */
typedef WIDE_UNIT Sum;
#define READ(address) (*(global const UNIT *)(address))
#define WRITE(address, sum) (*(global UNIT *)(address) = (UNIT)(sum))
#endif

#if IS_BOOL
#define ACCUMULATE(sum, a, b) ((sum) |= (a) & (b))
#else
#define ACCUMULATE(sum, a, b) ((sum) += (a) * (b))
#endif

/* In bytes, but for the extent. A line is a row of the left operand, or a column of the right. */
typedef struct {
    long offset, batch_stride, line_stride, depth_stride, lines;
} Operand;

typedef struct {
    Operand a, b;
    long depth, c_offset;
} Plan;

/* The spare column spreads a strip's rows over the banks of local memory. */
typedef Sum Strip[DEPTH][TILE + 1];

/* Neighbouring work-items read along whichever axis has the shorter stride. */
static void load_strip(local Strip strip, global const uchar *matrix, Operand operand, long line,
                       long depth, int depths)
{
    int lines = (int)min(operand.lines - line, (long)TILE);
    bool along_lines = abs(operand.line_stride) < abs(operand.depth_stride);
    matrix += line * operand.line_stride + depth * operand.depth_stride;
    for (int k = get_local_id(0); k < DEPTH * TILE; k += GROUP) {
        int l = along_lines ? k % TILE : k / DEPTH, d = along_lines ? k / TILE : k % DEPTH;
        strip[d][l] = l < lines && d < depths
                          ? READ(matrix + l * operand.line_stride + d * operand.depth_stride)
                          : 0;
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
gemm_tiled(const Plan plan, global const uchar *a, global const uchar *b, global uchar *c)
{
    local Strip left, right;
    long across = (plan.b.lines + TILE - 1) / TILE, down = (plan.a.lines + TILE - 1) / TILE;
    long tile = get_group_id(0), batch = tile / (across * down);
    long row = tile / across % down * TILE, column = tile % across * TILE;
    /* Unsigned throughout: with ints, one CPU driver's vectoriser drops most of the stores. */
    uint item = get_local_id(0), y = item / SIDE, x = item % SIDE;
    a += plan.a.offset + batch * plan.a.batch_stride;
    b += plan.b.offset + batch * plan.b.batch_stride;

    Sum sums[SHARE][SHARE] = {{0}};
    for (long depth = 0; depth < plan.depth; depth += DEPTH) {
        int depths = (int)min(plan.depth - depth, (long)DEPTH);
        load_strip(left, a, plan.a, row, depth, depths);
        load_strip(right, b, plan.b, column, depth, depths);
#if GROUP > 1
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 0; d < DEPTH; d++)
            UNROLLED (int r = 0; r < SHARE; r++)
                UNROLLED (int k = 0; k < SHARE; k++)
                    ACCUMULATE(sums[r][k], left[d][r * SIDE + y], right[d][k * SIDE + x]);
        barrier(CLK_LOCAL_MEM_FENCE);
#else
        for (int r = 0; r < TILE; r++)
            for (int k = 0; k < TILE; k++)
                UNROLLED (int d = 0; d < DEPTH; d++)
                    ACCUMULATE(sums[r][k], left[d][r], right[d][k]);
#endif
    }

    c += plan.c_offset + batch * plan.a.lines * plan.b.lines * sizeof(UNIT);
    FOR_SHARE(int r = 0; r < SHARE; r++)
    FOR_SHARE(int k = 0; k < SHARE; k++)
    {
        long i = row + r * SIDE + y, j = column + k * SIDE + x;
        if (i < plan.a.lines && j < plan.b.lines)
            WRITE(c + (i * plan.b.lines + j) * sizeof(UNIT), sums[r][k]);
    }
}
