/* The frame in which a kernel on small matrices is written once, for both shapes. It defines
 *
 *     INLINE void each_matrix(const Team *team, SPACE Scalar *scalars, SPACE Real *reals)
 *
 * In the GPU shape, TEAM work-items share a matrix and its workspace, and a group has TEAMS of
 * them. In the CPU shape a team is one work-item, with a matrix in each of its lanes. So loops and
 * branches around SYNC() may depend only on sizes and on any_matrix(), and values are chosen with
 * masks. Teams and lanes past the end of the stack repeat its last matrix. */

#if GPU_SHAPE
#define SPACE local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SPACE private
#define SYNC()
#endif

/* The usual distance between rows. It is odd, so that a column lies in different banks. */
#define PITCH (CAPACITY + 1)

typedef struct {
    long offset, matrix_stride, row_stride, column_stride;
    int rows, columns;
} Operand;

typedef struct {
    Operand operands[OPERANDS];
    long count;
} Plan;

typedef struct {
    Plan plan;
    global char *memory[OPERANDS];
    global uint *flag;
    local int *vote;
    long matrix; /* that of the first lane */
    int member;
} Team;

/* These need `team` in scope. The last shares the indices from `first` up to `end` among it. */
#define ROWS(k) (team->plan.operands[k].rows)
#define COLUMNS(k) (team->plan.operands[k].columns)
#define IS_LEADER (team->member == 0)
#define SHARED_FOR(i, first, end) for (int i = (first) + team->member; i < (end); i += TEAM)

#if LANES == 1
#define from_lanes(lanes) (lanes)[0]
#define to_lanes(value, lanes) ((lanes)[0] = (value))
#else
#define from_lanes(lanes) vload8(0, lanes)
#define to_lanes(value, lanes) vstore8(value, 0, lanes)
#endif

INLINE global char *address_of(const Team *team, int k, int lane, int row, int column)
{
    Operand operand = team->plan.operands[k];
    return team->memory[k] + operand.offset +
           min(team->matrix + lane, team->plan.count - 1) * operand.matrix_stride +
           (row * operand.row_stride + column * operand.column_stride);
}

INLINE Real read_part(const Team *team, int k, int row, int column, int part)
{
    if (part && !(COMPLEX_OPERANDS >> k & 1)) return REAL(0);
    Lane lanes[LANES];
    EACH_LANE (l) {
        global char *at = address_of(team, k, l, row, column);
        lanes[l] =
            DOUBLE_OPERANDS >> k & 1 ? ((global Lane *)at)[part] : ((global float *)at)[part];
    }
    return from_lanes(lanes);
}

INLINE void write_part(const Team *team, int k, int row, int column, int part, Real value)
{
    if (part && !(COMPLEX_OPERANDS >> k & 1)) return;
    /* A spare lane stores the last matrix again, which costs less than a test for each. */
    if (team->matrix >= team->plan.count) return;
    Lane lanes[LANES];
    to_lanes(value, lanes);
    EACH_LANE (l) {
        global char *at = address_of(team, k, l, row, column);
        if (DOUBLE_OPERANDS >> k & 1)
            ((global Lane *)at)[part] = lanes[l];
        else
            ((global float *)at)[part] = lanes[l];
    }
}

/* One element of operand `k`, which is a constant. A real operand takes only the real part. */

INLINE Scalar read_element(const Team *team, int k, int row, int column)
{
    return scalar(read_part(team, k, row, column, 0), read_part(team, k, row, column, 1));
}

INLINE void write_element(const Team *team, int k, int row, int column, Scalar value)
{
    write_part(team, k, row, column, 0, real_part(value));
    write_part(team, k, row, column, 1, imaginary_part(value));
}

/* Shares the elements of `width` columns of operand `k`, so that neighbours in the team take
 * neighbours in memory. */
#define SHARED_ELEMENTS(row, column, k, width)                                                     \
    for (int down_ = goes_down(team, k, width), line_ = 0; line_ < (down_ ? (width) : ROWS(k));    \
         line_++)                                                                                  \
        for (int at_ = team->member, row, column; row = down_ ? at_ : line_,                       \
                 column = down_ ? line_ : at_, at_ < (down_ ? ROWS(k) : (width));                  \
             at_ += TEAM)

INLINE int goes_down(const Team *team, int k, int width)
{
    Operand operand = team->plan.operands[k];
    return GPU_SHAPE && (width == 1 || abs(operand.row_stride) < abs(operand.column_stride));
}

/* These move a whole matrix, whose rows are `pitch` apart in the workspace. Loading ends with a
 * SYNC(), and storing starts with one. */

INLINE void load_matrix(const Team *team, int k, SPACE Scalar *to, int pitch)
{
    SHARED_ELEMENTS (i, j, k, COLUMNS(k))
        to[i * pitch + j] = read_element(team, k, i, j);
    SYNC();
}

/* Whether any member says so of any matrix that runs in step with this one. All must call it, and
 * all get one answer, so it may end a loop that has barriers. It is a SYNC() too. */
INLINE bool any_matrix(const Team *team, Mask condition)
{
#if GPU_SHAPE
    SYNC();
    if (get_local_id(0) == 0) *team->vote = 0;
    SYNC();
    if (condition) atomic_or(team->vote, 1);
    SYNC();
    return *team->vote;
#else
    return any(condition);
#endif
}

/* Notes in the job's flag the matrices for which the condition holds. Any member may call it. */
INLINE void fail_if(const Team *team, Mask condition)
{
    Lane lanes[LANES];
    to_lanes(condition ? REAL(1) : REAL(0), lanes);
    for (int l = 0; l < LANES; l++)
        if (lanes[l] != 0) note_failure(team->flag, min(team->matrix + l, team->plan.count - 1));
}
