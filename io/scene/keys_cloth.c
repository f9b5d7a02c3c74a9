/* The key table: materials, garments, pins and self collision. */
#include "io/scene/field.h"
#include "scene/garment.h"

// clang-format off
static const Field material_fields[] = {
    {"like", FIELD_NAME, .otherwise = "`cotton`",
     .help = "The material, built in or your own, that this one starts from."},
    {"density", FIELD_NUMBER, .unit = "kg/m²", .low = 1e-6, .high = 1e4, AT(Material, density),
     .help = "Mass for each area."},
    {"stretch", FIELD_NUMBER, .unit = "N/m", .positive = true, .high = 1e12, AT(Material, stretch),
     .help = "Tension across a width, divided by the strain that it causes."},
    {"bend", FIELD_NUMBER, .unit = "N·m", AT(Material, bend),
     .help = "Moment across a width, divided by the curvature that it causes."},
    {"stretch_limit", FIELD_NUMBER, .high = 100, AT(Material, stretch_limit),
     .help = "The most that it lengthens, as a share of its rest length."},
    {"damping", FIELD_NUMBER, .high = 1, AT(Material, damping),
     .help = "How fast motion within the cloth dies down. It never slows the cloth as a whole."},
    {"friction", FIELD_NUMBER, .high = 10, .otherwise = "`self_collision.friction`", AT(Material, friction),
     .help = "Against other cloth."},
};
const Section material_section = {"material", "a material", FIELDS(material_fields), .inherits = true, .about =
    "What cloth is made of, always in SI units; a finer mesh or more steps give the same cloth. Values left out come "
    "from the material that it is `like`. One with the name of a built-in material starts from that and replaces it."};

static const Field pin_fields[] = {
    {"box", FIELD_BOX, .quantity = QUANTITY_LENGTH, .any_sign = true,
     .help = "Selects the vertices inside, in the mesh's own coordinates."},
    {"vertices", FIELD_INTEGER, LIST_OF, .high = 1e9, .help = "Selects vertices by number, counted from 0."},
    {"weights", FIELD_CHOICE, .choices = WORDS("red", "green", "blue"),
     .help = "Selects by painted vertex colour, which scales the strength."},
    {"strength", FIELD_NUMBER, .high = 1, .fallback = "1", AT(Pin, strength),
     .help = "How firmly it holds; 1 is exact."},
    {"max_distance", FIELD_NUMBER, .quantity = QUANTITY_LENGTH, .fallback = "0", AT(Pin, max_distance),
     .help = "How far a point may stray before the pin pulls."},
    KEYS_FIELD("Moves the points rigidly, about the garment's origin. Not on a worn garment."),
    ACTIVE_FIELD(Pin, "When it holds."),
};
const Section pin_section = {"pin", "a pin", FIELDS(pin_fields), .one_of = WORDS("box", "vertices", "weights"), .about =
    "Holds points of a free garment where they start, and points of a worn one to the nearest skin. A pin that "
    "selects nothing is an error."};

static const Field garment_fields[] = {
    NAME_FIELD("Its name in the output. A worn garment appears there as `crowd/index/name`."),
    {"mesh", FIELD_FILE, .required = true, .help = "The rest shape: an OBJ or PLY file with any polygons."},
    {"material", FIELD_NAME, .fallback = "cotton", .help = "What it is made of."},
    {"materials", FIELD_NAME, MAP_OF, .help = "Other materials for regions, by the mesh's own material names."},
    {"position", FIELD_VECTOR, .quantity = QUANTITY_LENGTH, .any_sign = true, .fallback = "0",
     AT(Garment, placement.position), .help = "Where the mesh's origin goes: in the scene, or on the bind pose."},
    {"rotation", FIELD_VECTOR, .quantity = QUANTITY_ANGLE, .any_sign = true, .fallback = "0",
     AT(Garment, placement.rotation), .help = "About the fixed x, then y, then z axis."},
    {"scale", FIELD_SCALE, .any_sign = true, .fallback = "1", AT(Garment, placement.scale),
     .help = "Scales the rest shape. A negative number mirrors it."},
    {"velocity", FIELD_VECTOR, .quantity = QUANTITY_SPEED, .any_sign = true, .fallback = "0", AT(Garment, velocity),
     .help = "Its velocity at the start."},
    {"layer", FIELD_INTEGER, .any_sign = true, .otherwise = "its place in the list, from 0", AT(Garment, layer),
     .help = "Layers count outward from the body."},
    {"friction", FIELD_NUMBER, .high = 10, .otherwise = "its material's", AT(Garment, friction),
     .help = "Against other cloth."},
    {"thickness", FIELD_NUMBER, .quantity = QUANTITY_LENGTH, .positive = true, .high = 1,
     .otherwise = "`self_collision.thickness`", AT(Garment, thickness), .help = "Its collision radius."},
    {"pins", FIELD_SECTION, LIST_OF, .section = &pin_section, .help = "What holds it."},
    GROUPS_FIELD("`[default]`; when worn, its crowd's"),
    ACTIVE_FIELD(Garment, "When it is simulated."),
};
const Section garment_section = {"garment", "a garment", FIELDS(garment_fields), .about =
    "A piece of cloth, free or worn. Its vertices keep their order and count in all output, the unused and "
    "coincident ones too."};

#define SETTING(member) AT(SelfCollision, member)
static const Field self_collision_fields[] = {
    {"enabled", FIELD_FLAG, .fallback = "true", SETTING(enabled), .help = "When off, cloth passes through cloth."},
    {"mode", FIELD_CHOICE, .choices = WORDS("basic", "optimized", "advanced"), .fallback = "optimized", SETTING(mode),
     .help = "`basic` resolves the contacts found at the start of a step. `optimized` also puts back cloth that got "
             "through. `advanced` does that several times along the step."},
    {"collision_substeps", FIELD_INTEGER, .low = 1, .high = 16, .fallback = "4", SETTING(collision_substeps),
     .help = "How many times `advanced` does it. 1 gives the bits of `optimized`."},
    {"edge_edge", FIELD_FLAG, .fallback = "true", SETTING(edge_edge),
     .help = "Whether edges meet edges. They always do, except in `basic`."},
    {"guard", FIELD_FLAG, .fallback = "true", SETTING(guard),
     .help = "Shortens any motion that would make cloth cross, so that uncrossed cloth stays uncrossed."},
    {"thickness", FIELD_NUMBER, .quantity = QUANTITY_LENGTH, .positive = true, .high = 1, .fallback = "0.15 in",
     SETTING(thickness), .help = "A radius: two layers lie the sum of theirs apart."},
    {"friction", FIELD_NUMBER, .high = 1, .fallback = "0", SETTING(friction),
     .help = "Between cloth and cloth, where neither garment nor material sets one."},
    {"passes", FIELD_INTEGER, .low = 1, .high = 50, .fallback = "10", SETTING(passes),
     .help = "The most passes over the contacts each time they are resolved."},
    {"query_diameter", FIELD_NUMBER, .low = 1, .high = 4, .fallback = "2", SETTING(query_diameter),
     .help = "The least reach of the search, in contact distances."},
    {"exclusion", FIELD_CHOICE, .choices = WORDS("mesh_ring", "rest_distance"), .fallback = "mesh_ring",
     SETTING(exclusion), .help = "Which parts of one piece do not push each other: those one edge apart, or those "
                                 "that are close in the rest shape."},
    {"same_piece_exclusion", FIELD_NUMBER, .low = 0.5, .high = 4, .fallback = "2.5", SETTING(same_piece_exclusion),
     .help = "How close that is for `rest_distance`, in point spacings."},
    {"layer_ordering", FIELD_FLAG, .fallback = "false", SETTING(layer_ordering),
     .help = "Lets inner layers keep their shape under outer ones."},
    {"hold_strength", FIELD_NUMBER, .low = 1, .high = 32, .fallback = "4", SETTING(hold_strength),
     .help = "With layer ordering, how many times heavier the inner layer counts."},
    {"override_friction", FIELD_FLAG, .fallback = "false", SETTING(override_friction),
     .help = "Uses this section's `friction` for all cloth."},
    {"inelastic", FIELD_FLAG, .fallback = "true", SETTING(inelastic),
     .help = "When off, the push that parts two layers also throws them apart."},
};
const Section self_collision_section = {"self_collision", "`self_collision`", FIELDS(self_collision_fields), .about =
    "Cloth against itself and against other cloth."};
// clang-format on
