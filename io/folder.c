#include "io/folder.h"

#include "core/sort.h"
#include "io/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#define PARTIAL "(\\" STORE_PARTIAL_SUFFIX ")"
#define CHECKPOINT "checkpoint_(-\\d{5,}|\\d{6,})\\.h5"
#define RESULT "((frame|ranks)_\\d{6,}(\\.\\d{3,})?\\.h5|run\\.json|run\\.xdmf)"
#define CONSTANTS "scene\\.h5"
#define ANY "(" CHECKPOINT "|" RESULT "|" CONSTANTS ")"

typedef ARRAY(char *) Names;

char *folder_frame_name(int64_t frame, int sample) {
    return sample ? memory_format("frame_%06" PRId64 ".%03d.h5", frame, sample)
                  : memory_format("frame_%06" PRId64 ".h5", frame);
}

char *folder_frame_path(const char *folder, int64_t frame, int sample) {
    char *name = folder_frame_name(frame, sample), *path = memory_format("%s/%s", folder, name);
    free(name);
    return path;
}

char *folder_ranks_path(const char *folder, int64_t frame) {
    return memory_format("%s/ranks_%06" PRId64 ".h5", folder, frame);
}

char *folder_checkpoint_path(const char *folder, int64_t frame) {
    return memory_format("%s/checkpoint_%06" PRId64 ".h5", folder, frame);
}

bool folder_lock(const char *folder, int *lock, Error *error) {
    char *path = memory_format("%s/.lock", folder);
    *lock = g_mkdir_with_parents(folder, 0777) == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    int cause = errno;
    free(path);
    if (*lock < 0)
        return error_set(error, cause == ENOSPC || cause == EDQUOT ? STATUS_FAILED : STATUS_BAD_INPUT,
                         "cannot write into the folder %s: %s", folder, g_strerror(cause));
    /* Any other failure is a file system without locks, which is no reason not to run. */
    if (flock(*lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    return error_set(error, STATUS_BAD_INPUT, "%s is in use by another run; wait for it, or choose another folder",
                     folder);
}

void folder_unlock(int lock) {
    if (lock >= 0) close(lock);
}

static Names names_matching(const char *folder, const char *pattern) {
    Names names = {0};
    GRegex *wanted = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (g_regex_match(wanted, entry->d_name, 0, NULL)) ARRAY_PUSH(names, memory_format("%s", entry->d_name));
    if (listing) closedir(listing);
    g_regex_unref(wanted);
    return names;
}

static void names_free(Names *names) {
    ARRAY_EACH (name, *names) free(*name);
    ARRAY_FREE(*names);
}

bool folder_holds_run(const char *folder) {
    Names names = names_matching(folder, ANY "$");
    bool found = names.count > 0;
    names_free(&names);
    return found;
}

Ids folder_checkpoints(const char *folder) {
    Names names = names_matching(folder, CHECKPOINT "$");
    Keyed *sorted = NEW(Keyed, names.count);
    for (int64_t i = 0; i < names.count; i++) {
        int64_t frame = strtoll(strchr(names.items[i], '_') + 1, NULL, 10);
        sorted[i] = (Keyed){sort_key_of(-(double)frame), frame};
    }
    sort_keyed(sorted, names.count);
    Ids frames = {0};
    for (int64_t i = 0; i < names.count; i++) ARRAY_PUSH(frames, sorted[i].value);
    free(sorted);
    names_free(&names);
    return frames;
}

static bool remove_matching(const char *folder, const char *pattern, Error *error) {
    Names names = names_matching(folder, pattern);
    bool ok = true;
    for (int64_t i = 0; ok && i < names.count; i++) {
        char *path = memory_format("%s/%s", folder, names.items[i]);
        if (unlink(path) != 0) ok = error_set(error, STATUS_FAILED, "cannot remove %s: %s", path, g_strerror(errno));
        free(path);
    }
    names_free(&names);
    return ok;
}

bool folder_clear(const char *folder, bool only_partial, Error *error) {
    if (!remove_matching(folder, ANY PARTIAL "$", error)) return false;
    /* In this order, a clearing that is cut short never leaves a checkpoint without its frames. */
    return only_partial ||
           (remove_matching(folder, CHECKPOINT "$", error) && remove_matching(folder, RESULT "$", error) &&
            remove_matching(folder, CONSTANTS "$", error));
}

void folder_sync(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}
