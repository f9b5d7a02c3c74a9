/* `throng run`: a client of the C interface that shows progress and turns signals into a stop. */
#include "cli/command.h"
#include "include/throng.h"
#include "partition/launcher.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

/* The signals stay blocked, in MPI's threads too, and are looked for between frames; so they interrupt nothing. */
static void hold_signals(void) {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGUSR1);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGXFSZ); /* a limit on file size then fails the write, as a full disk does */
    sigaddset(&held, SIGPIPE); /* and a log that nobody reads any more ends nothing */
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

static bool asked_to_stop(void) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGUSR1) == 1 || sigismember(&pending, SIGTERM) == 1;
}

typedef struct {
    bool on_terminal, bar_shown;
} Display;

static void clear_bar(Display *display) {
    if (display->bar_shown) fputs("\r\033[K", stdout);
    display->bar_shown = false;
    fflush(stdout);
}

static void print_warning(void *display, const char *message) {
    clear_bar(display);
    fprintf(stderr, "throng: warning: %s\n", message);
}

static void print_state(const ThrongProgress *progress) {
    if (progress->frame < 0)
        printf("pre-roll, frame %" PRId64, progress->frame);
    else
        printf("frame %" PRId64 " of %" PRId64, progress->frame, progress->frame_count);
    if (progress->seconds_left < 0 || progress->frame == progress->frame_count) return;
    long left = (long)(progress->seconds_left + 1);
    printf(", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
}

static void show_progress(Display *display, const ThrongProgress *progress) {
    if (display->on_terminal) {
        fputs("\r\033[K[", stdout);
        for (int i = 1; i <= BAR_WIDTH; i++) putchar(i <= progress->share_done * BAR_WIDTH ? '#' : '.');
        fputs("] ", stdout);
        display->bar_shown = true;
    }
    print_state(progress);
    if (!display->on_terminal) putchar('\n');
    fflush(stdout);
}

typedef struct {
    Display display;
    bool speaks;
    int64_t reports;
} Watcher;

static bool between_frames(void *context, const ThrongProgress *progress) {
    Watcher *watcher = context;
    if (++watcher->reports == 2) memory_keep_large_blocks_apart(); /* the first frame has made its scratch memory */
    if (watcher->speaks) show_progress(&watcher->display, progress);
    return !asked_to_stop();
}

static void warn_of_crowding(Ranks *ranks) {
    Crowding crowding = ranks_crowding(ranks);
    Error warning;
    bool roomy = crowding.ranks <= crowding.processors ||
                 error_set(&warning, STATUS_DONE, "%d ranks on one node share %d processor%s; fewer would be faster",
                           crowding.ranks, crowding.processors, crowding.processors == 1 ? "" : "s");
    if (!ranks_agree(ranks, roomy, &warning) && ranks_self(ranks) == 0) print_warning(&(Display){0}, warning.message);
}

static bool run(const Arguments *arguments, Ranks *ranks, Error *error) {
    bool resume = arguments_flag(arguments, "--resume"), force = arguments_flag(arguments, "--force");
    if (resume && force)
        return error_set(error, STATUS_BAD_INPUT, "--resume goes on with a run and --force replaces it; give one");
    Watcher watcher = {.display.on_terminal = isatty(STDOUT_FILENO) && !launcher_detect().fakes_terminal,
                       .speaks = ranks_self(ranks) == 0};
    const Words *sets = arguments_all(arguments, "--set"), *only = arguments_all(arguments, "--only");
    ThrongOptions options = {ranks_communicator(ranks),
                             NULL,
                             sets->items,
                             (int)sets->count,
                             only->items,
                             (int)only->count,
                             print_warning,
                             &watcher.display,
                             arguments_text(arguments, "--against")};
    ThrongStart start = resume ? THRONG_RESUME : force ? THRONG_REPLACE : THRONG_NEW;
    ThrongRun shot = {arguments_text(arguments, "--output"), start, between_frames, &watcher,
                      arguments_flag(arguments, "--anyway")};
    ThrongError failure;
    memory_reuse_large_blocks();
    Throng *throng = throng_open(arguments->operands[0], &options, &failure);
    if (throng) warn_of_crowding(ranks);
    bool ok = throng && throng_run(throng, &shot, &failure);
    clear_bar(&watcher.display);
    if (throng) fputs(throng_summary(throng), stdout);
    throng_close(throng);
    return ok || error_set(error, (Status)failure.status, "%s", failure.message);
}

const Command command_run = {
    .name = "run",
    .summary = "Simulate a scene into a folder, alone or under mpirun or srun",
    .operands = {"SCENE"},
    .options = {{"--output", "DIR", "the folder for the frames", .alias = "-o", .required = true},
                {"--set", "PATH=VALUE", "override a value of the scene, such as garments.top.layer=2",
                 .repeatable = true},
                {"--only", "NAME", "simulate only this agent, crowd, garment or particle system", .repeatable = true},
                {"--against", "SHOT", .help = "with --only: keep clear of all other cloth, as that shot has stored it"},
                {"--resume", .help = "go on from the folder's last checkpoint, or start if there is none"},
                {"--force", .help = "replace a run that the folder holds"},
                {"--anyway", .help = "run even if the estimate says that the memory or the disk is too small"}},
    .rank_use = RANKS_NEEDED,
    .prepare = hold_signals,
    .run = run,
};
