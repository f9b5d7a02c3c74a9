/* Releases a scene, also one whose loading stopped halfway. */
#include "body/rig.h"
#include "io/image.h"
#include "io/motion/file.h"
#include "io/scene/against.h"
#include "io/scene/loader.h"

void garment_free(Garment *garment) {
    ARRAY_EACH (pin, garment->pins) {
        ARRAY_FREE(pin->points);
        ARRAY_FREE(pin->motion.keys);
    }
    free(garment->paint.thickness);
    free(garment->paint.friction);
    free(garment->paint.shrink);
    free(garment->paint.keep_shape);
    ARRAY_FREE(garment->stitches);
    ARRAY_FREE(garment->pins);
    ARRAY_FREE(garment->materials);
    free(garment->name);
}

void system_free_emitters(ParticleSystem *system) {
    ARRAY_EACH (emitter, system->emitters) {
        ARRAY_FREE(emitter->points);
        ARRAY_FREE(emitter->rate_keys);
        ARRAY_FREE(emitter->motion.keys);
    }
    ARRAY_FREE(system->emitters);
}

void system_free(ParticleSystem *system) {
    system_free_emitters(system);
    ARRAY_FREE(system->colouring.colours);
    ARRAY_FREE(system->forces);
    ARRAY_FREE(system->kills);
    ARRAY_FREE(system->moves);
    free(system->name);
}

static void character_free(Character *character) {
    ARRAY_EACH (garment, character->wears) {
        if (character->is_variant)
            ARRAY_FREE(garment->materials);
        else
            garment_free(garment);
    }
    ARRAY_FREE(character->wears);
    if (!character->is_variant) free(character->name);
}

static void crowd_free(Crowd *crowd) {
    ARRAY_EACH (times, crowd->cut_lists) ARRAY_FREE(*times);
    ARRAY_FREE(crowd->cut_lists);
    ARRAY_FREE(crowd->cues);
    motion_close(crowd->motion);
    free(crowd->name);
}

static void free_cloth(Scene *scene) {
    ARRAY_EACH (garment, scene->garments) garment_free(garment);
    ARRAY_EACH (character, scene->characters) character_free(character);
    ARRAY_EACH (crowd, scene->crowds) crowd_free(crowd);
    ARRAY_EACH (path, scene->paths) ARRAY_FREE(path->motion.keys);
    ARRAY_FREE(scene->garments);
    ARRAY_FREE(scene->characters);
    ARRAY_FREE(scene->crowds);
    agent_list_free(&scene->agents);
    ARRAY_FREE(scene->performers);
    ARRAY_FREE(scene->paths);
}

static void free_colliders(Scene *scene) {
    ARRAY_EACH (collider, scene->colliders) {
        ARRAY_FREE(collider->motion.keys);
        free(collider->name);
    }
    ARRAY_EACH (artwork, scene->artworks) {
        ARRAY_FREE(artwork->motion.keys);
        free(artwork->name);
    }
    ARRAY_FREE(scene->colliders);
    ARRAY_FREE(scene->artworks);
}

static void free_files(Scene *scene) {
    ARRAY_EACH (mesh, scene->meshes) mesh_free(mesh);
    ARRAY_EACH (cache, scene->caches) cache_free(cache);
    ARRAY_EACH (image, scene->images) image_destroy(*image);
    ARRAY_EACH (rig, scene->rigs) rig_free(*rig);
    ARRAY_EACH (tailoring, scene->tailorings) tailoring_destroy(*tailoring);
    ARRAY_FREE(scene->tailorings);
    ARRAY_FREE(scene->meshes);
    ARRAY_FREE(scene->caches);
    ARRAY_FREE(scene->images);
    ARRAY_FREE(scene->rigs);
}

void scene_free(Scene *scene) {
    if (!scene) return;
    free_cloth(scene);
    free_colliders(scene);
    free_files(scene);
    ARRAY_EACH (system, scene->particles) system_free(system);
    ARRAY_FREE(scene->particles);
    ARRAY_FREE(scene->air.wind);
    ARRAY_FREE(scene->air.jets);
    ARRAY_EACH (warning, scene->warnings) free(*warning);
    ARRAY_FREE(scene->warnings);
    against_close(scene->against);
    free(scene->resolved);
    free(scene);
}
