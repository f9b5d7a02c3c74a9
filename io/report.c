#include "io/report.h"

#include "io/file.h"

#include <glib.h>
#include <inttypes.h>
#include <jansson.h>

static const char *row_name(int row) { return row == PHASE_COUNT ? "total" : timers_phase_name((Phase)row); }

static json_t *seconds_json(const double *seconds) {
    json_t *map = json_object();
    for (int row = 0; row <= PHASE_COUNT; row++) json_object_set_new(map, row_name(row), json_real(seconds[row]));
    return map;
}

static json_t *ranks_json(const Report *report) {
    json_t *list = json_array();
    ARRAY_EACH (rank, report->ranks) {
        json_array_append_new(list, json_pack("{sI sI sI sI}", "vertices", (json_int_t)rank->vertices, "particles",
                                              (json_int_t)rank->particles, "halo_bytes", (json_int_t)rank->halo_bytes,
                                              "peak_memory", (json_int_t)rank->peak_memory));
    }
    return list;
}

static json_t *systems_json(const Report *report) {
    json_t *map = json_object();
    ARRAY_EACH (system, report->systems) {
        json_object_set_new(map, system->name,
                            json_pack("{sI sI sI sI sI}", "born", (json_int_t)system->born, "alive",
                                      (json_int_t)system->alive, "killed", (json_int_t)system->killed, "lost",
                                      (json_int_t)system->lost, "dropped", (json_int_t)system->dropped));
    }
    return map;
}

static json_t *rescued_json(const Report *report) {
    json_t *list = json_array();
    ARRAY_EACH (rescue, report->incidents.rescued)
        json_array_append_new(list,
                              json_pack("{ss sI}", "garment", rescue->garment, "frame", (json_int_t)rescue->frame));
    return list;
}

static json_t *overlaps_json(const Report *report) {
    json_t *list = json_array();
    ARRAY_EACH (overlap, report->incidents.overlaps)
        json_array_append_new(list,
                              json_pack("{s[ss] s[II]}", "agents", overlap->agents[0], overlap->agents[1], "frames",
                                        (json_int_t)overlap->first_frame, (json_int_t)overlap->last_frame));
    return list;
}

static json_t *report_json(const Report *report) {
    json_t *root =
        json_pack("{ss sI sI sI ss}", "version", THRONG_VERSION, "frames", (json_int_t)report->frames, "frames_done",
                  (json_int_t)report->frames_done, "ranks", (json_int_t)report->ranks.count, "simd", report->simd);
    json_object_set_new(root, "seconds", seconds_json(report->mean));
    json_object_set_new(root, "seconds_min", seconds_json(report->least));
    json_object_set_new(root, "seconds_max", seconds_json(report->most));
    json_object_set_new(root, "cloth",
                        json_pack("{sf sf}", "motion", report->cloth_motion, "motion_cut", report->cloth_motion_cut));
    json_object_set_new(root, "rescued", rescued_json(report));
    json_object_set_new(root, "overlaps", overlaps_json(report));
    json_object_set_new(root, "particles", systems_json(report));
    json_object_set_new(root, "per_rank", ranks_json(report));
    return root;
}

static char *report_path(const char *folder) { return memory_format("%s/run.json", folder); }

/* Takes over `root`. */
static bool write_json(const char *folder, json_t *root, Error *error) {
    char *path = report_path(folder);
    FileDraft draft;
    bool ok = file_begin(&draft, path, error);
    free(path);
    if (ok) {
        json_dumpf(root, draft.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        fputc('\n', draft.stream);
    }
    json_decref(root);
    return ok && file_commit(&draft, error);
}

bool report_write(const char *folder, const Report *report, Error *error) {
    return write_json(folder, report_json(report), error);
}

/* NULL if it has none. */
static json_t *read_json(const char *folder) {
    char *path = report_path(folder);
    json_t *root = json_load_file(path, 0, NULL);
    free(path);
    return root;
}

bool report_copy(const char *folder, const char *other_folder, Error *error) {
    char *from = report_path(other_folder), *to = report_path(folder);
    Bytes text;
    bool ok = !file_read(from, INT32_MAX, &text, &(Error){0}) || file_write(to, text.items, (size_t)text.count, error);
    ARRAY_FREE(text);
    free(from);
    free(to);
    return ok;
}

static char *text_of(const json_t *item) { return json_dumps(item, JSON_SORT_KEYS | JSON_ENCODE_ANY); }

static void add_new_items(json_t *root, const json_t *other, const char *key) {
    if (!json_is_array(json_object_get(root, key))) json_object_set_new(root, key, json_array());
    json_t *items = json_object_get(root, key), *more = json_object_get(other, key);
    GHashTable *known = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (size_t i = 0; i < json_array_size(items); i++) g_hash_table_add(known, text_of(json_array_get(items, i)));
    for (size_t i = 0; i < json_array_size(more); i++)
        if (g_hash_table_add(known, text_of(json_array_get(more, i))))
            json_array_append(items, json_array_get(more, i));
    g_hash_table_destroy(known);
}

bool report_add_incidents(const char *folder, const char *other_folder, Error *error) {
    json_t *root = read_json(folder), *other = read_json(other_folder);
    if (root) add_new_items(root, other, "overlaps");
    if (root) add_new_items(root, other, "rescued");
    json_decref(other);
    return !root || write_json(folder, root, error);
}

static void append_phases(GString *text, const Report *report) {
    g_string_append_printf(text, "\nSeconds on %" PRId64 " rank%s, %s:\n", report->ranks.count,
                           report->ranks.count == 1 ? "" : "s", report->simd);
    g_string_append_printf(text, "  %-12s %10s %10s %10s %7s\n", "phase", "min", "mean", "max", "share");
    for (int row = 0; row <= PHASE_COUNT; row++)
        if (report->most[row] >= 0.0005)
            g_string_append_printf(text, "  %-12s %10.3f %10.3f %10.3f %6.1f%%\n", row_name(row), report->least[row],
                                   report->mean[row], report->most[row],
                                   100 * report->mean[row] / report->mean[PHASE_COUNT]);
}

static void append_systems(GString *text, const Report *report) {
    if (!report->systems.count) return;
    g_string_append_printf(text, "\nParticles:\n  %12s %12s %12s %12s %12s  system\n", "born", "alive", "killed",
                           "lost", "dropped");
    ARRAY_EACH (system, report->systems) {
        g_string_append_printf(text, "  %12" PRId64 " %12" PRId64 " %12" PRId64 " %12" PRId64 " %12" PRId64 "  %s\n",
                               system->born, system->alive, system->killed, system->lost, system->dropped,
                               system->name);
    }
}

char *report_table(const Report *report) {
    GString *text = g_string_new("");
    append_phases(text, report);
    if (report->cloth_motion > 0)
        g_string_append_printf(text, "\nThe guard cut %.2f%% of the cloth's motion.\n",
                               100 * report->cloth_motion_cut / report->cloth_motion);
    if (report->incidents.rescued.count || report->incidents.overlaps.count)
        g_string_append_printf(text,
                               "Garments were rescued %" PRId64 " times, and agents passed through each other %" PRId64
                               " times; run.json lists them.\n",
                               report->incidents.rescued.count, report->incidents.overlaps.count);
    append_systems(text, report);
    return g_string_free(text, false);
}

void report_free(Report *report) {
    ARRAY_FREE(report->ranks);
    ARRAY_FREE(report->systems);
    incidents_free(&report->incidents);
}
