#include "scene/scene.h"

#include "core/trig.h"
#include "scene/stored.h"

const char *units_name(Units units) { return (const char *[]){"m", "cm", "mm", "in", "ft"}[units]; }

double units_in_metres(Units units) { return (double[]){1, 0.01, 0.001, 0.0254, 0.3048}[units]; }

Vec3 air_settings_wind(const AirSettings *air, double time) {
    Between at = between_times(air->wind.items, air->wind.count, sizeof(WindKey), time);
    return vec_lerp(air->wind.items[at.before].wind, air->wind.items[at.after].wind, at.share);
}

Placement agent_placement(const Scene *scene, const Agent *agent, double time) {
    Placement own = {agent->position, vec_scale(scene_up(scene), agent->heading), vec_all(agent->scale)};
    if (agent->path == NONE) {
        Affine upright = scene_upright(scene);
        SinCos heading = trig_degrees(agent->heading);
        Vec3 ahead = affine_direction(&upright, (Vec3){heading.sin, 0, heading.cos});
        own.position = vec_along(own.position, ahead, agent->speed * time);
        return own;
    }
    const Path *path = &scene->paths.items[agent->path];
    Placement keyed = motion_placement(&path->motion, time);
    return (Placement){vec_add(own.position, keyed.position), path->turns ? keyed.rotation : own.rotation,
                       path->scales ? keyed.scale : own.scale};
}

Affine agent_affine(const Scene *scene, const Agent *agent, double time) {
    return placement_affine(agent_placement(scene, agent, time));
}

char *agent_name(const Scene *scene, const Agent *agent) {
    return memory_format("%s/%d", scene->crowds.items[agent->crowd].name, agent->index);
}

char *garment_name(const Scene *scene, const Agent *agent, const Garment *garment) {
    if (!agent) return memory_format("%s", garment->name);
    return memory_format("%s/%d/%s", scene->crowds.items[agent->crowd].name, agent->index, garment->name);
}

bool garment_is_stored(const Scene *scene, const Agent *agent, const Garment *garment) {
    if (agent) return agent->stored >> (garment - agent_character(scene, agent)->wears.items) & 1;
    return scene->against && scene->against->garments[garment - scene->garments.items];
}

Affine artwork_affine(const Scene *scene, int32_t artwork, double time) {
    Affine map = affine_identity();
    for (; artwork != NONE; artwork = scene->artworks.items[artwork].parent) {
        Affine outer = motion_affine(&scene->artworks.items[artwork].motion, time);
        map = affine_compose(&outer, &map);
    }
    return map;
}

/* Finds the first worn garment from an agent's `slot` on. */
static bool next_worn(const Scene *scene, int64_t agent, int64_t slot, GarmentUse *use) {
    for (; (use->agent = agent_list_visit(&scene->agents, agent)); agent++, slot = 0) {
        use->wearer = agent;
        const Garments *wears = &agent_character(scene, use->agent)->wears;
        while (slot < wears->count && !agent_wears(use->agent, slot)) slot++;
        if (slot == wears->count) continue;
        use->garment = &wears->items[slot];
        return true;
    }
    return false;
}

bool scene_next_garment(const Scene *scene, GarmentUse *use) {
    if (use->mesh) {
        use->index++;
        use->first_vertex += use->mesh->points.count;
        use->first_triangle += use->mesh->triangles.count;
    }
    if (use->index < scene->garments.count) {
        use->garment = &scene->garments.items[use->index];
    } else {
        const Character *last = use->agent ? agent_character(scene, scene_agent(scene, use->wearer)) : NULL;
        if (!next_worn(scene, use->wearer, last ? use->garment - last->wears.items + 1 : 0, use)) return false;
    }
    use->mesh = &scene->meshes.items[use->garment->delivered];
    return true;
}
