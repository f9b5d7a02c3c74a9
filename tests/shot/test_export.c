#include "io/file.h"
#include "support/launch.h"
#include "support/sample_shot.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <endian.h>

enum { VERTICES = SAMPLE_SHEET_VERTICES + SAMPLE_PANEL_VERTICES, MOMENTS = 2 * SAMPLE_FRAMES + 1 };

#define EXPORT(name, ...) THRONG(1, "export", sample_shot(), "-o", scratch_path(name), __VA_ARGS__)

static Bytes file_bytes(const char *name) {
    Bytes bytes = {0};
    Error error;
    CU_ASSERT_FATAL(file_read(scratch_path("%s", name), INT32_MAX, &bytes, &error));
    return bytes;
}

static uint32_t word_at(const Bytes *bytes, int64_t index, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes->items + 4 * index, sizeof word);
    return big_endian ? be32toh(word) : le32toh(word);
}

static float float_at(const Bytes *bytes, int64_t index, bool big_endian) {
    float value;
    memcpy(&value, &(uint32_t){word_at(bytes, index, big_endian)}, sizeof value);
    return value;
}

/* Whether the words from `at` to the end are these rows of every frame and sub-frame. */
static bool holds_every_moment(const Bytes *cache, int64_t at, bool big_endian, const char *dataset, int first,
                               int count) {
    if (cache->count != 4 * (at + 3 * count * MOMENTS)) return false;
    bool same = true;
    for (int moment = 0; moment < MOMENTS; moment++) {
        double *stored =
            read_numbers(sample_shot(), scratch_text("frame_%06d%s.h5", moment / 2, moment % 2 ? ".001" : ""), dataset,
                         &(int64_t){0});
        for (int i = 0; i < 3 * count; i++) same &= float_at(cache, at++, big_endian) == stored[3 * first + i];
        free(stored);
    }
    return same;
}

static void pc2_holds_every_sample_and_gets_its_mesh(void) {
    CU_ASSERT_FATAL(ended_with(EXPORT("all.PC2", NULL), 0));
    Bytes cache = file_bytes("all.PC2");
    CU_ASSERT_STRING_EQUAL(cache.items, "POINTCACHE2");
    CU_ASSERT(word_at(&cache, 3, false) == 1 && word_at(&cache, 4, false) == VERTICES &&
              word_at(&cache, 7, false) == MOMENTS);
    CU_ASSERT(float_at(&cache, 5, false) == 0 && float_at(&cache, 6, false) == 0.5f);
    CU_ASSERT(holds_every_moment(&cache, 8, false, "cloth/position", 0, VERTICES));
    CU_ASSERT(strstr(scratch_read(scratch_path("all.obj")), "\nvt 0 0.25\nf 26/1 27/2 29/3 30/4\nl 28 27\n") != NULL);
    ARRAY_FREE(cache);
}

static void mdd_holds_one_garment_or_one_system(void) {
    CU_ASSERT_FATAL(ended_with(EXPORT("panel.mdd", "--only", SAMPLE_HOSTILE_NAME), 0));
    CU_ASSERT_FATAL(ended_with(EXPORT("beads.mdd", "--only", "beads"), 0));
    Bytes panel = file_bytes("panel.mdd"), beads = file_bytes("beads.mdd");
    CU_ASSERT(word_at(&panel, 0, true) == MOMENTS && word_at(&panel, 1, true) == SAMPLE_PANEL_VERTICES);
    CU_ASSERT(float_at(&panel, 2 + 3, true) == (float)(1.5 / 24));
    CU_ASSERT(
        holds_every_moment(&panel, 2 + MOMENTS, true, "cloth/position", SAMPLE_SHEET_VERTICES, SAMPLE_PANEL_VERTICES));
    CU_ASSERT(holds_every_moment(&beads, 2 + MOMENTS, true, "particles/position", 0, SAMPLE_BEADS));
    ARRAY_FREE(panel);
    ARRAY_FREE(beads);
}

static void usd_keeps_polygons_and_names_stay_text(void) {
    CU_ASSERT_FATAL(ended_with(EXPORT("all.usda", NULL), 0));
    const char *usd = scratch_read(scratch_path("all.usda"));
    const char *wanted[] = {"metersPerUnit = 0.01\n",
                            "def Mesh \"sheet\"",
                            "def Mesh \"_1_p_an_e_l___\"",
                            "throng:name = \"1 p\\\"an<é>l\\\\ #\"\n",
                            "faceVertexCounts = [4]",
                            "faceVertexIndices = [0, 1, 3, 4]",
                            "primvars:st = [(0, 0), (1, 0), (1, 0.5), (0, 0.25)]",
                            "0: [(-35, 30, 0), (-35, 50, 0)]",
                            "def Points \"beads\"",
                            "2.5: [8, 8]"};
    for (int i = 0; i < COUNT_OF(wanted); i++) CU_ASSERT(strstr(usd, wanted[i]) != NULL);
}

static void marks_give_a_mesh_a_frame_with_exact_numbers(void) {
    CU_ASSERT_FATAL(ended_with(EXPORT("f_###.obj", "--only", "sheet"), 0));
    CU_ASSERT_FATAL(ended_with(EXPORT("last.ply", "--only", "sheet"), 0));
    double *stored = read_numbers(sample_shot(), "frame_000003.h5", "cloth/position", &(int64_t){0});
    char *obj = (char *)scratch_read(scratch_path("f_003.obj"));
    Bytes ply = file_bytes("last.ply");
    const char *rows = strstr((char *)ply.items, "end_header\n") + strlen("end_header\n");
    for (int i = 0; i < 3 * SAMPLE_SHEET_VERTICES; i++) {
        if (i % 3 == 0) obj = strstr(obj, "\nv ") + 3;
        float binary;
        memcpy(&binary, rows + sizeof binary * (size_t)(i + i / 3 * 3), sizeof binary);
        CU_ASSERT(strtof(obj, &obj) == stored[i] && binary == stored[i]);
    }
    CU_ASSERT(*scratch_read(scratch_path("f_000.obj")) && !*scratch_read(scratch_path("f_004.obj")));
    ARRAY_FREE(ply);
    free(stored);
}

static bool refused(Outcome outcome, const char *word) {
    return ended_with(outcome, 2) && strstr(outcome.output, word);
}

static void mistakes_are_named_and_nothing_is_lost(void) {
    CU_ASSERT(refused(EXPORT("a.abc", NULL), ".usda"));
    CU_ASSERT(refused(EXPORT("a.pc2", "--only", "shee"), "`sheet`"));
    CU_ASSERT(refused(EXPORT("a.obj", "--frame", "4"), "0 to 3"));
    CU_ASSERT(refused(EXPORT("sample_panel.pc2", NULL), "sample_panel.obj"));
    CU_ASSERT(strncmp(scratch_read(scratch_path("sample_panel.obj")), "v 0 0 0", 7) == 0);
    const char *dying = sample_shot_with(1, "particles.beads.life=0.05");
    CU_ASSERT(refused(THRONG(1, "export", dying, "-o", scratch_path("a.pc2"), "--only", "beads"), "born or die"));
    remove(scratch_text("%s/frame_000001.h5", dying));
    CU_ASSERT(refused(THRONG(1, "export", dying, "-o", scratch_path("a.pc2")), "gap"));
    CU_ASSERT(!*scratch_read(scratch_path("a.pc2")));
}

SUITE(TEST(pc2_holds_every_sample_and_gets_its_mesh), TEST(mdd_holds_one_garment_or_one_system),
      TEST(usd_keeps_polygons_and_names_stay_text), TEST(marks_give_a_mesh_a_frame_with_exact_numbers),
      TEST(mistakes_are_named_and_nothing_is_lost))
