/* Building a Scene from a checked tree. The key table has placed the plain values; the load_* functions resolve names,
 * read files, and check what takes more than one key to see. */
#pragma once

#include "io/names.h"
#include "io/scene.h"
#include "io/scene/table/check.h"
#include "io/scene/table/value.h"

enum { MOST_GROUPS = 64, MOST_AGENTS = 2000000, MOST_CSV_BYTES = INT32_MAX, MOST_IMAGE_BYTES = 256 << 20 };

#define MOST_AIR_CELLS 1e10
#define MOST_AIR_CELLS_ACROSS 1e5
#define LONGEST_CLOTH_EDGE 20.0

/* The files of one kind that are loaded, in the order of their array in the Scene. */
typedef struct {
    Names paths;
    ARRAY(uint64_t) hashes;
} LoadedFiles;

typedef struct {
    Scene *scene;
    const Node *root;
    const char *folder; /* of the scene file, with its final slash */
    NodePool pool;
    Checker checker;         /* its hash becomes the fingerprint */
    struct Derived *derived; /* see core/derived.h; may be NULL */
    Error *error;

    Names groups, material_names, characters, colliders, artworks;
    ARRAY(Material) materials;
    LoadedFiles meshes, caches, images;
    bool *stored_garments;  /* in a retake, by free garment */
    GHashTable *tailorings; /* by a hash of what decides each; NULL until there is one */
} Loader;

/* In the order in which they run. */
bool load_materials(Loader *loader);
bool load_free_garments(Loader *loader);
bool load_characters(Loader *loader);
bool load_crowds(Loader *loader);
bool check_garment_names(Loader *loader);
bool load_artworks(Loader *loader);
bool load_colliders(Loader *loader);
bool load_particles(Loader *loader);
bool load_air(Loader *loader);
bool load_only(Loader *loader, const SceneOptions *options);

/* `wearer` is NULL for free garments. */
bool load_garments(Loader *loader, const Node *list, const Character *wearer, Garments *garments);
/* After its garments: makes the character's skin of the meshes that its `parts` name, or else that it does not wear. */
bool load_body_parts(Loader *loader, const Node *node, Character *character);
/* Gives the garment a material for each region of its mesh. `node` is the garment's map. */
bool load_regions(Loader *loader, const Node *node, const Mesh *mesh, Garment *garment);

/* Parts of many sections (common.c). Each takes the map that holds its key. */

/* Adds to the scene's warnings, with the node's file and line in front. */
void load_warn(Loader *loader, const Node *node, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Sets the defaults, and then the values given. */
void load_plain(const Loader *loader, const Section *section, const Node *map, void *target);
/* Copies the map's `name`, which must not be among `taken` yet. */
bool load_name(Loader *loader, const Node *map, Names *taken, char **name);
/* Looks up the name in a node; `kind` is what it should be, such as "material". */
bool load_reference(Loader *loader, const Node *name, const char *key, const char *kind, const Names *names,
                    int32_t *index);
bool load_groups(Loader *loader, const Node *map, Groups *groups);
/* Takes the list of keys itself, or NULL. `motion->own` must be set. */
bool load_keys(Loader *loader, const Node *list, Motion *motion);
/* The positions in the list of its items, by ascending `time`; NULL where two have the same. The caller frees it. */
int64_t *load_time_order(Loader *loader, const Section *section, const Node *list);

/* Input files (files.c). Each is read once, and joins the fingerprint at every use. A key that the map lacks gives
 * NONE. */

bool load_mesh(Loader *loader, const Node *map, const char *key, int32_t *mesh);
/* Takes over a mesh that no file holds, and returns its index. Adding one moves the others. */
int32_t load_add_mesh(Loader *loader, Mesh mesh);
/* The map's `cache`, which must fit the mesh. */
bool load_cache(Loader *loader, const Node *map, int32_t mesh, int32_t *cache);
bool load_image(Loader *loader, const Node *map, int32_t *image);

/* Checks each row of a CSV file as a map of the section's keys, with x, y and z as its `position`, and hands it on.
 * Without a section, rows are just the vector and other columns are passed over (csv_rows.c). */
typedef bool (*RowLoader)(Loader *loader, const Node *row, void *context);
bool load_table(Loader *loader, const Node *file, const char *key, const Section *section, RowLoader take,
                void *context);

/* Where a path in the scene file leads; it lives as long as the loader. */
const char *load_path(Loader *loader, const Node *file);

void garment_free(Garment *garment);
void system_free_emitters(ParticleSystem *system);
void system_free(ParticleSystem *system);

#define EACH_ITEM(item, list)                                                                                          \
    for (const Node *item##_list = (list), *item = node_length(item##_list) ? item##_list->items : NULL;               \
         item && item < item##_list->items + item##_list->count; item++)

/* Appends an item to an array and gives its address, so that what is built into it is freed with the array. */
#define APPEND(array, ...) (ARRAY_PUSH(array, __VA_ARGS__), &(array).items[(array).count - 1])
