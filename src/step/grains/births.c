/* Births, in rounds. Every rank draws spots for a share of those that wait and sends them to the owners of the space.
 * A spot is taken if no bead is there and no free spot with a lower id overlaps it; the others wait for a new draw. */
#include "step/grains/inside.h"

#include "core/hash.h"

/* A pulse gives up for the frame when, over this many tries, fewer than this many fit. */
enum { TRIES_TO_JUDGE = 1000, LEAST_FITS = 3, MOST_ROUNDS = 500 };
enum { LONGEST_PAUSE = 48, MANY_BIRTHS = 4096 };

/* How one source fares at this moment; the same on all ranks. */
typedef struct {
    bool trying, tried, placed_any;
    int64_t tries, fits; /* since it was last judged */
} Trial;

typedef struct {
    Grains *grains;
    Swarm *swarm;
    double now;
    Trial *trials;
    int64_t *tally; /* by source: this round's tries, then its births */
    Occupancy taken;
} Labour;

static bool walls_give_way(const Scene *scene, const Source *source, double since, double now) {
    ARRAY_EACH (collider, scene->colliders) {
        bool opens = collider->open.at <= now && since < collider->open.at + collider->open.over;
        bool leaves = since < collider->active.to && collider->active.to <= now;
        bool appears = since < collider->active.from && collider->active.from <= now;
        if ((opens || leaves || appears) && collider->groups & source->system->groups) return true;
    }
    return false;
}

/* Queues this rank's share of what is newly asked for. Returns whether the source should try now. */
static bool take_requests(Grains *grains, const Source *source, double since, double now, int64_t ending_frame) {
    Patience *patience = &grains->patience[source->index];
    int64_t first = source_asked(source, since), count = source_asked(source, now) - first;
    int64_t self = ranks_self(grains->world->ranks), ranks = ranks_count(grains->world->ranks);
    for (int64_t i = count * self / ranks; i < count * (self + 1) / ranks; i++)
        ARRAY_PUSH(grains->waiting[source->index], first + i);
    patience->waiting += count;
    if (count || !patience->waiting) return count > 0;
    if (!walls_give_way(grains->world->scene, source, since, now)) return ending_frame >= patience->due_frame;
    patience->pause = patience->due_frame = 0;
    return true;
}

/* Of a pulse far too big for its box, only a random part tries in each round. */
static void draw_spots(Labour *labour, const Source *source, Spots *spots) {
    Grains *grains = labour->grains;
    const Patience *patience = &grains->patience[source->index];
    Ids *waiting = &grains->waiting[source->index];
    double share =
        source->system->packing.enabled ? (source_room(source) + TRIES_TO_JUDGE) / (double)patience->waiting : 1;
    uint64_t lot = hash_with(source->seed, (uint64_t)patience->attempts);
    bool first = !patience->attempts || source->emitter->kind == EMITTER_RATE;
    int64_t kept = 0;
    ARRAY_EACH (serial, *waiting) {
        bool tries = share >= 1 || hash_unit(hash_with(lot, (uint64_t)*serial)) < share;
        double age = first ? MAX(labour->now - MAX(source_birth_time(source, *serial), 0), 0) : 0;
        labour->tally[2 * source->index] += tries;
        Spot spot;
        if (tries && source_draw(source, grains->walls, *serial, first ? 0 : patience->attempts, age, &spot))
            ARRAY_PUSH(*spots, spot);
        else
            waiting->items[kept++] = *serial;
    }
    waiting->count = kept;
}

static void exchange_spots(Ranks *ranks, Mail *sent, Spots *spots) {
    Mail received = ranks_deliver(ranks, sent);
    mail_free(sent);
    ARRAY_EACH (parcel, received)
        PARCEL_EACH (Spot, spot, parcel) ARRAY_PUSH(*spots, *spot);
    mail_free(&received);
}

static void send_to_owners(Labour *labour, Spots *spots) {
    if (!grains_are_split(labour->grains)) return;
    Mail sent = {0};
    ARRAY_EACH (spot, *spots)
        bytes_append(mail_to(&sent, territory_owner(&labour->swarm->territory, spot->position)), spot, sizeof *spot);
    spots->count = 0;
    exchange_spots(labour->grains->world->ranks, &sent, spots);
}

/* Appends the other ranks' spots that lie near this rank's space. */
static void add_neighbours(Labour *labour, Spots *spots) {
    if (!grains_are_split(labour->grains)) return;
    Mail sent = {0};
    ARRAY_EACH (spot, *spots) {
        int ranks[MOST_NEIGHBOURS];
        int count =
            territory_neighbours(&labour->swarm->territory, spot->position, labour->swarm->family->reach, ranks);
        for (int k = 0; k < count; k++) bytes_append(mail_to(&sent, ranks[k]), spot, sizeof *spot);
    }
    exchange_spots(labour->grains->world->ranks, &sent, spots);
}

static Occupancy survey_beads(Labour *labour, double longest_age) {
    Grains *grains = labour->grains;
    Box bounds = box_empty();
    ARRAY_EACH (source, grains->sources)
        if (labour->trials[source->index].trying) bounds = box_union(bounds, source_bounds(source, longest_age));
    bounds = box_grown(bounds, labour->swarm->family->reach);
    Spots beads = {0};
    ARRAY_EACH (grain, labour->swarm->set.grains) {
        if (!box_contains(bounds, grain->position)) continue;
        float radius = (float)(grain->velocity.w + system_of(grains, grain)->packing.gap / 2);
        ARRAY_PUSH(beads, (Spot){grain->id, grain->position, radius, .system = grain->system});
    }
    send_to_owners(labour, &beads);
    add_neighbours(labour, &beads);
    return occupancy_create(labour->swarm->family, beads);
}

/* Copies those of the spots that are not blocked into `clear`, which may be where they are. The others wait. */
static void sift(Labour *labour, const Spot *spots, int64_t count, const Occupancy *blockers, Spots *clear) {
    clear->count = 0;
    for (const Spot *spot = spots; spot < spots + count; spot++) {
        if (occupancy_blocks(blockers, spot, blockers == &labour->taken ? INT64_MAX : spot->id)) {
            const Source *source = &labour->grains->sources.items[spot->source];
            ARRAY_PUSH(labour->grains->waiting[spot->source], source_serial(source, spot->id));
        } else {
            ARRAY_PUSH(*clear, *spot);
        }
    }
}

/* Leaves the spots of this rank's space that are taken. */
static void settle_claims(Labour *labour, Spots *spots) {
    send_to_owners(labour, spots);
    sift(labour, ARRAY_RESERVE(*spots, 0), spots->count, &labour->taken, spots);
    int64_t own = spots->count;
    add_neighbours(labour, spots);
    Occupancy rivals = occupancy_create(labour->swarm->family, *spots);
    *spots = (Spots){0};
    sift(labour, rivals.spots.items, own, &rivals, spots);
    occupancy_free(&rivals);
}

static void give_birth(Labour *labour, Spots spots) {
    Grains *grains = labour->grains;
    /* With room for the ghosts to come: untouched pages cost nothing, but moving a large pulse leaves a hole as big. */
    ARRAY_RESERVE(labour->swarm->set.grains, labour->swarm->set.grains.count + 2 * spots.count);
    ARRAY_EACH (spot, spots) {
        ARRAY_PUSH(labour->swarm->set.grains, source_grain(&grains->sources.items[spot->source], spot, labour->now));
        grains->counts[spot->system].born++;
        labour->tally[2 * spot->source + 1]++;
    }
}

static void judge(Labour *labour, const Source *source, int64_t tries, int64_t births) {
    Patience *patience = &labour->grains->patience[source->index];
    Trial *trial = &labour->trials[source->index];
    patience->attempts++;
    patience->waiting -= births;
    trial->placed_any |= births > 0;
    trial->tries += tries;
    trial->fits += births;
    if (source->emitter->kind == EMITTER_RATE) patience->waiting = labour->grains->waiting[source->index].count = 0;
    if (source->emitter->kind == EMITTER_POINTS || trial->tries >= TRIES_TO_JUDGE) {
        trial->trying = trial->fits * TRIES_TO_JUDGE >= trial->tries * LEAST_FITS;
        trial->tries = trial->fits = 0;
    }
    trial->trying &= patience->waiting > 0;
}

/* Returns whether any source goes on trying. */
static bool run_round(Labour *labour, bool first, double longest_age) {
    Grains *grains = labour->grains;
    bool packed = labour->swarm->family->packed, going_on = false;
    int64_t waiting = 0;
    Spots spots = {0};
    CLEAR(labour->tally, 2 * grains->sources.count);
    ARRAY_EACH (source, grains->sources) {
        if (!labour->trials[source->index].trying) continue;
        draw_spots(labour, source, &spots);
        waiting += grains->patience[source->index].waiting;
    }
    if (packed && first && waiting >= MANY_BIRTHS) swarm_balance(grains, labour->swarm, spots);
    if (packed && first) labour->taken = survey_beads(labour, longest_age);
    if (packed) settle_claims(labour, &spots);
    give_birth(labour, spots);
    ranks_reduce_integers(grains->world->ranks, REDUCE_SUM, labour->tally, 2 * (int)grains->sources.count);
    ARRAY_EACH (source, grains->sources) {
        const int64_t *tally = &labour->tally[2 * source->index];
        if (labour->trials[source->index].trying) judge(labour, source, tally[0], tally[1]);
        going_on |= labour->trials[source->index].trying;
    }
    if (packed && going_on) {
        add_neighbours(labour, &spots);
        occupancy_add(&labour->taken, spots.items, spots.count);
    }
    ARRAY_FREE(spots);
    return going_on;
}

static void plan_retry(Patience *patience, bool placed_any, int64_t ending_frame) {
    if (ending_frame == NONE) return;
    patience->pause = placed_any ? 1 : MIN(MAX(2 * patience->pause, 1), LONGEST_PAUSE);
    patience->due_frame = ending_frame + patience->pause;
}

void swarm_bear(Grains *grains, Swarm *swarm, double since, double now, int64_t ending_frame) {
    Labour labour = {grains, swarm, now, NEW(Trial, grains->sources.count),
                     .tally = NEW(int64_t, 2 * grains->sources.count)};
    bool going_on = false;
    ARRAY_EACH (source, grains->sources) {
        if (swarm->family->member_of.items[source->system_index] == NONE) continue;
        Trial *trial = &labour.trials[source->index];
        going_on |= trial->trying = trial->tried = take_requests(grains, source, since, now, ending_frame);
    }
    for (int round = 0; going_on && round < MOST_ROUNDS; round++)
        going_on = run_round(&labour, round == 0, now - MAX(since, 0));
    for (int64_t i = 0; i < grains->sources.count; i++)
        if (labour.trials[i].tried) plan_retry(&grains->patience[i], labour.trials[i].placed_any, ending_frame);
    occupancy_free(&labour.taken);
    free(labour.trials);
    free(labour.tally);
}
