#include "run/info/describe.h"

#include "run/info/assets.h"

#include <glib.h>
#include <inttypes.h>

enum { MOST_AGENTS_LISTED = 8, NAME_WIDTH = 28 };

Friction describe_friction(const Scene *scene, const Garment *garment) {
    const SelfCollision *settings = &scene->self_collision;
    Friction friction = {garment_friction(garment, 0, settings),
                         garment->paint.friction && !settings->override_friction,
                         (!is_set(garment->friction) && !garment->paint.friction) || settings->override_friction};
    for (int64_t region = 1; region < garment->materials.count; region++)
        friction.mixed |= garment_friction(garment, region, settings) != friction.value;
    return friction;
}

static void write_row(const Scene *scene, const Garment *garment, const char *name, int64_t wearers, FILE *to) {
    Friction friction = describe_friction(scene, garment);
    fprintf(to, "%s%*s %5d%c ", name, (int)MAX(NAME_WIDTH - g_utf8_strlen(name, -1), 0), "", garment->layer,
            garment->has_own_layer ? ' ' : '*');
    if (friction.mixed)
        fprintf(to, "%8s  ", "mixed");
    else
        fprintf(to, "%8.3g%c ", friction.value, friction.inherited ? '*' : ' ');
    fprintf(to, "%8.3g %-2s%c %9" PRId64, garment->thickness / scene->unit, units_name(scene->units),
            garment->has_own_thickness ? ' ' : '*', scene->meshes.items[garment->delivered].points.count);
    if (wearers > 1) fprintf(to, " x %" PRId64, wearers);
    fputc('\n', to);
}

/* The rows of some agents of one crowd, as if they were one. */
static void write_worn(const Scene *scene, int64_t first, int64_t count, FILE *to) {
    const Agent agent = *agent_list_visit(&scene->agents, first);
    const Garments *wears = &agent_character(scene, &agent)->wears;
    for (int64_t g = 0; g < wears->count; g++) {
        const Garment *garment = &wears->items[g];
        int64_t wearers = 0;
        for (int64_t a = first; a < first + count; a++) wearers += agent_wears(agent_list_visit(&scene->agents, a), g);
        char *name = count == 1 ? garment_name(scene, &agent, garment)
                                : memory_format("%s/.../%s", scene->crowds.items[agent.crowd].name, garment->name);
        if (wearers) write_row(scene, garment, name, wearers, to);
        free(name);
    }
}

static void write_garments(const Scene *scene, FILE *to) {
    fprintf(to, "%-*s %5s  %8s  %11s  %9s\n", NAME_WIDTH, "garment", "layer", "friction", "thickness", "vertices");
    ARRAY_EACH (garment, scene->garments) write_row(scene, garment, garment->name, 1, to);
    for (int64_t first = 0, count = 0; first < scene->agents.count; first += count) {
        count = scene->agents.count > MOST_AGENTS_LISTED ? agent_list_run(&scene->agents, first) : 1;
        write_worn(scene, first, count, to);
    }
    fputs("* inherited: from its place in the list, its material or self_collision\n\n", to);
}

static void write_count(const char *label, int64_t count, FILE *to) {
    if (count) fprintf(to, "  %-24s %" PRId64 "\n", label, count);
}

static void write_totals(const Scene *scene, const Totals *totals, FILE *to) {
    fprintf(to, "Frames 0 to %d at %g fps", scene->frames, scene->fps);
    if (scene->preroll > 0) fprintf(to, ", after %g s of pre-roll", scene->preroll);
    fputc('\n', to);
    write_count("agents", totals->agents, to);
    write_count("takes", scene->performers.count, to);
    write_count("garments", totals->garments, to);
    write_count("cloth vertices", totals->vertices, to);
    write_count("cloth triangles", totals->triangles, to);
    write_count("colliders", scene->colliders.count, to);
    write_count("particles, at most", totals->particles, to);
    write_count("air cells", totals->air_cells, to);
}

static void write_share(const char *label, Share share, FILE *to) {
    if (share.most) fprintf(to, "  %-24s %" PRId64 " to %" PRId64 "\n", label, share.least, share.most);
}

static void write_bytes(const char *label, double bytes, FILE *to) {
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (bytes /= 1000; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++) bytes /= 1000;
    fprintf(to, "  %-24s %.3g %s\n", label, bytes, units[unit]);
}

static void write_estimate(const Estimate *estimate, FILE *to) {
    fprintf(to, "\nEstimates for %d rank%s\n", estimate->ranks, estimate->ranks == 1 ? "" : "s");
    if (estimate->ranks > 1) {
        write_share("cloth vertices a rank", estimate->vertices, to);
        write_count("agents kept whole", estimate->whole_agents, to);
        write_share("particles a rank", estimate->particles, to);
        write_share("air cells a rank", estimate->air_cells, to);
        write_bytes("memory, largest rank", estimate->memory_per_rank, to);
    }
    write_bytes("memory", estimate->memory, to);
    write_bytes("disk, frames", estimate->frames_disk, to);
    write_bytes("disk, checkpoints", estimate->checkpoints_disk, to);
}

void describe_as_text(const Scene *scene, const Estimate *estimate, FILE *to) {
    if (estimate->totals.garments) write_garments(scene, to);
    assets_as_text(scene, to);
    write_totals(scene, &estimate->totals, to);
    write_estimate(estimate, to);
}
