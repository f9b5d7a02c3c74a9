/* Steps a scene on the caller's own communicator, and prints the least y of any point in each frame. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <throng.h>

static double lowest_of(ThrongPoints points, double lowest) {
    for (int64_t i = 0; i < points.count; i++)
        if (points.positions[3 * i + 1] < lowest) lowest = points.positions[3 * i + 1];
    return lowest;
}

static bool print_frames(Throng *throng, MPI_Comm ranks, int rank, ThrongError *error) {
    while (throng_frame(throng) < throng_frame_count(throng)) {
        if (!throng_step(throng, error)) return false;
        double lowest = lowest_of(throng_cloth(throng), INFINITY);
        lowest = lowest_of(throng_particles(throng), lowest);
        MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_DOUBLE, MPI_MIN, ranks);
        if (rank == 0) printf("frame %lld: %g\n", (long long)throng_frame(throng), lowest);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: lowest SCENE\n", stderr);
        return THRONG_BAD_INPUT;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm ranks = MPI_COMM_WORLD;
    int rank;
    MPI_Comm_rank(ranks, &rank);

    ThrongError error;
    Throng *throng = throng_open(argv[1], &(ThrongOptions){.communicator = &ranks}, &error);
    bool ok = throng && print_frames(throng, ranks, rank, &error);
    if (!ok && rank == 0) fprintf(stderr, "%s\n", error.message);
    throng_close(throng);
    MPI_Finalize();
    return ok ? 0 : (int)error.status;
}
