#include "step/cloth/burden.h"

#include "cloth/constraints/schedule.h"
#include "cloth/solids/stand_in.h"
#include "step/cloth/balance.h"
#include "step/cloth/levels.h"

/* In m/s2, whatever the scene's gravity: the weight of a pile is in the mass that it lends. */
static const double USUAL_ACCELERATION = 10;
/* Metres in which taut cloth stops what falls into it. */
static const double STOPPING_DISTANCE = 0.05;
/* The root of LoadSums.sag2 up to which edges keep within a few hundredths of their limit. */
static const double BEARABLE_SAG = 0.2;
/* A boulder is expected to need this many times its weight and its braking force. */
static const double BOULDER_MARGIN = 2;
/* Seconds in which a burden is forgotten. It must outlast a bounce, whose force is greatest when its speed is least. */
static const double MEMORY = 0.3;
/* Sums are whole numbers of this, so that it does not matter which rank adds what. */
static const double SUM_UNIT = 0x1p-20, LARGEST_TERM = 0x1p20;

/* Over the loaded vertices of one outfit. */
typedef struct {
    int64_t outfit;
    int64_t mass, energy;
    int64_t sag2; /* the squares of how many edges the weight on each would move it in a pass, were it unloaded */
} LoadSums;

typedef ARRAY(LoadSums) OutfitSums;

static int64_t whole(double term) { return (int64_t)rint(fmin(term, LARGEST_TERM) / SUM_UNIT); }

static void add_patch(LoadSums *sums, const OwnedPatch *patch, double pass_seconds) {
    const ClothModel *model = instance_model(patch->instance);
    double scale = instance_scale(patch->instance), mass = 0, energy = 0, sag2 = 0;
    for (int32_t i = 0, slot = owned_first_slot(patch); i < patch->vertex_count; i++, slot++) {
        const VertexLoad *load = &patch->loads[i];
        if (!(load->mass > 0)) continue;
        Vec3 velocity = vec_along(floats_vec(patch->vertices[i].velocity), floats_vec(load->kick), 1.0 / load->mass);
        double sag = load->mass * USUAL_ACCELERATION * pass_seconds * pass_seconds /
                     (model->mass[slot] * sqrt((double)model->area[slot]) * scale * scale * scale);
        mass += load->mass;
        energy += load->mass * vec_dot(velocity, velocity) / 2;
        sag2 += sag * sag;
    }
    *sums = (LoadSums){sums->outfit, sums->mass + whole(mass), sums->energy + whole(energy), sums->sag2 + whole(sag2)};
}

/* In ascending order, for all of this rank's outfits. */
static OutfitSums sum_own_loads(const Cloth *cloth) {
    OutfitSums sums = {0};
    ARRAY_EACH (patch, cloth->owned) {
        if (!sums.count || sums.items[sums.count - 1].outfit != patch->instance->outfit)
            ARRAY_PUSH(sums, (LoadSums){.outfit = patch->instance->outfit});
        if (patch->loads) add_patch(&sums.items[sums.count - 1], patch, cloth_step_seconds(cloth) / MATERIAL_PASSES);
    }
    return sums;
}

static void add_other_ranks(const Cloth *cloth, OutfitSums sums) {
    OutfitSums split = {0};
    ARRAY_EACH (own, sums) {
        if (!own->mass || outfit_stays_whole(cloth, own->outfit)) continue;
        ARRAY_PUSH(split, *own);
        *own = (LoadSums){.outfit = own->outfit};
    }
    OutfitSums all = {0};
    all.items = ranks_gather_all(cloth->world->ranks, split.items, split.count, sizeof *split.items, &all.count);
    ARRAY_EACH (part, all) {
        LoadSums *own = sums.items + count_below(sums.items, sums.count, sizeof *own, 0, part->outfit);
        if (own < sums.items + sums.count && own->outfit == part->outfit)
            *own = (LoadSums){own->outfit, own->mass + part->mass, own->energy + part->energy, own->sag2 + part->sag2};
    }
    ARRAY_FREE(all);
    ARRAY_FREE(split);
}

/* The edges around N vertices number about the root of N, and so does the root of a sum of N squares. */
static Burden renewed(Burden last, const LoadSums *sums, double seconds) {
    double weight = sums->mass ? sqrt((double)sums->sag2 * SUM_UNIT) / BEARABLE_SAG : 0,
           lasting = MEMORY / (MEMORY + seconds);
    double braking = sums->mass ? (double)sums->energy / (double)sums->mass / STOPPING_DISTANCE : 0;
    return (Burden){(float)(weight + (last.weight - weight) * lasting),
                    (float)fmax(weight * (1 + braking / USUAL_ACCELERATION), last.force * lasting)};
}

static double carried_at(int level) { return level_multiple(level) * level_multiple(level); }

double burden_felt_share(Burden burden) {
    double most = carried_at(LEVEL_IMPOSSIBLE - 1);
    return burden.weight > most ? most / burden.weight : 1;
}

static void scale_loads(const OwnedPatch *patch, float share) {
    for (VertexLoad *load = patch->loads; load < patch->loads + patch->vertex_count; load++) {
        floats_set(load->impulse, vec_scale(floats_vec(load->impulse), share));
        floats_set(load->kick, vec_scale(floats_vec(load->kick), share));
        load->mass *= share;
    }
}

void burden_follow_loads(Cloth *cloth) {
    OutfitSums sums = sum_own_loads(cloth);
    if (cloth->any_known) add_other_ranks(cloth, sums);
    const LoadSums *own = sums.items;
    ARRAY_EACH (patch, cloth->owned) {
        own += own->outfit != patch->instance->outfit;
        patch->burden = renewed(patch->burden, own, cloth_step_seconds(cloth));
        if (patch->loads) scale_loads(patch, (float)burden_felt_share(patch->burden));
    }
    ARRAY_FREE(sums);
}

int burden_level_for(const Cloth *cloth, const GarmentInstance *instance, const Boulder *boulder, int64_t count) {
    double braking = vec_dot(boulder->velocity, boulder->velocity) / (2 * STOPPING_DISTANCE);
    double force = BOULDER_MARGIN * boulder->mass * (USUAL_ACCELERATION + braking);
    return level_to_bear(cloth, instance, force / bearing_width(boulder, count));
}

void burden_hold_level(Cloth *cloth, int64_t outfit, int level) {
    float force = (float)carried_at(level);
    for (int64_t i = owned_find(cloth->owned, cloth_instance(cloth, outfit)->first_patch);
         i < cloth->owned.count && cloth->owned.items[i].instance->outfit == outfit; i++)
        cloth->owned.items[i].burden.force = MAX(cloth->owned.items[i].burden.force, force);
}

void burden_raise_levels(const Cloth *cloth, uint8_t *levels) {
    ARRAY_EACH (patch, cloth->owned) {
        uint8_t *level = &levels[patch->instance->outfit];
        while (*level + 1 < LEVEL_IMPOSSIBLE && patch->burden.force > carried_at(*level)) ++*level;
    }
}
