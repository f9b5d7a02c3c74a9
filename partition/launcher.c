#include "partition/launcher.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static int number_in(const char *variable, int otherwise) {
    gint64 number;
    const char *text = getenv(variable);
    return text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT, &number, NULL) ? (int)number : otherwise;
}

static bool is_set_to(const char *variable, const char *value) { return g_strcmp0(getenv(variable), value) == 0; }

/* A file that says that this task has started MPI, in a folder that Slurm removes with the step. NULL outside one. */
static char *marker_path(void) {
    const char *folder = getenv("PMIX_SERVER_TMPDIR");
    if (!folder || !getenv("SLURM_STEP_ID") || getenv("OMPI_COMM_WORLD_SIZE")) return NULL;
    return g_strdup_printf("%s/throng-%d.%d.%d", folder, number_in("SLURM_JOB_ID", 0), number_in("SLURM_STEP_ID", 0),
                           number_in("SLURM_PROCID", 0));
}

static Launcher slurm_step(void) {
    g_autofree char *marker = marker_path();
    bool in_script = number_in("SLURM_TASK_PID", getpid()) != getpid();
    /* What is typed into the shell of `srun --pty` runs on that task alone, however many the step has. */
    if (in_script && getenv("SLURM_PTY_PORT") && isatty(STDIN_FILENO)) return (Launcher){.count = 1};
    return (Launcher){number_in("SLURM_PROCID", 0), number_in("SLURM_STEP_NUM_TASKS", 1), in_script,
                      .mpi_is_spent = marker && access(marker, F_OK) == 0,
                      .lacks_plugin = !getenv("PMIX_RANK") && !getenv("PMI_RANK")};
}

/* Launchers of MPI come first, since they may run inside a Slurm step and inherit its variables. */
Launcher launcher_detect(void) {
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return (Launcher){number_in("OMPI_COMM_WORLD_RANK", 0), number_in("OMPI_COMM_WORLD_SIZE", 1),
                          .fakes_terminal = true};
    if (number_in("MV2_COMM_WORLD_SIZE", 1) > 1)
        return (Launcher){.self = number_in("MV2_COMM_WORLD_RANK", 0), .count = number_in("MV2_COMM_WORLD_SIZE", 1)};
    if (number_in("PMI_SIZE", 1) > 1)
        return (Launcher){.self = number_in("PMI_RANK", 0), .count = number_in("PMI_SIZE", 1)};
    if (getenv("SLURM_STEP_NUM_TASKS")) return slurm_step();
    return (Launcher){.self = number_in("PMIX_RANK", 0), .count = getenv("PMIX_RANK") ? 0 : 1};
}

/* The environment and mpirun's options outrank these. docs/cluster.md gives what each one gains. */
static void tune_open_mpi(void) {
    if (number_in("OMPI_COMM_WORLD_SIZE", 0) == number_in("OMPI_COMM_WORLD_LOCAL_SIZE", -1)) {
        /* On one node, probing for network cards is most of the start-up. */
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_btl", "self,vader", 0);
        /* Much of the rest is hwloc's search for devices, and its visit to each processor. */
        setenv("HWLOC_PLUGINS_PATH", "", 0);
        setenv("HWLOC_COMPONENTS", "-x86,-linuxio", 0);
    }
    /* A longer message within a node waits for its receiver, and most halos are shorter than this. */
    setenv("OMPI_MCA_btl_vader_eager_limit", "32768", 0);
}

void launcher_prepare_mpi(void) {
    tune_open_mpi();
    g_autofree char *marker = marker_path();
    if (marker) g_file_set_contents_full(marker, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

bool launcher_forbids_binding(void) {
    return is_set_to("OMPI_MCA_hwloc_base_binding_policy", "none") || is_set_to("SLURM_CPU_BIND_TYPE", "none");
}
