/* Gives each team its matrix and its workspace. This follows the definition of each_matrix. */

kernel __attribute__((reqd_work_group_size(TEAM * TEAMS, 1, 1))) void
small_matrices(Plan plan, global uint *flag, global char *memory0, global char *memory1,
               global char *memory2, global char *memory3, global char *memory4)
{
    SPACE Scalar scalars[TEAMS * SCALARS];
    SPACE Real reals[TEAMS * REALS];
    local int vote;
    int self = GPU_SHAPE ? get_local_id(0) : 0, place = self / TEAM;
    Team team = {plan,  {memory0, memory1, memory2, memory3, memory4},   flag,
                 &vote, ((long)get_group_id(0) * TEAMS + place) * LANES, self % TEAM};
    each_matrix(&team, scalars + place * SCALARS, reals + place * REALS);
}
