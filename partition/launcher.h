/* What started this process, as the environment tells before MPI is started. */
#pragma once

#include <stdbool.h>

typedef struct {
    int self, count;      /* 0 and 1 without a launcher; the count is 0 where the launcher does not say */
    bool in_slurm_script; /* this is one command of a task's script, and only one such command can ever start MPI */
    bool mpi_is_spent;    /* an earlier command of this Slurm step has started it */
    bool lacks_plugin;    /* srun offers MPI no way to reach the other tasks */
    bool fakes_terminal;  /* mpirun gives each rank a terminal of its own, wherever its own output goes */
} Launcher;

Launcher launcher_detect(void);

/* Sets defaults for Open MPI in the environment, and tells later commands of a Slurm step. Only for a program that
 * starts MPI itself. */
void launcher_prepare_mpi(void);
/* Whether the user asked the launcher to leave the ranks unbound. */
bool launcher_forbids_binding(void);
