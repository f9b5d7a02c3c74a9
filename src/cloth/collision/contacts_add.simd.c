/* Turns near pairs into contacts. */
#include "cloth/collision/contacts_wide.h"

/* Metres. Parts that keep only the least distance get a contact when they are expected to come this close. */
static const float RING_RANGE = 0.002f;
/* In place of GENTLE_SHARE in a crease, which also remembers no load. The triangles themselves may hold it shut, and
 * each push would then give them energy. */
static const float CREASE_SHARE = 0.03f;

WIDE_INLINE bool an_edge_apart(PairKind kind, const Columns *near, int64_t line, const int32_t *slot_of_row,
                               const Topology *topology) {
    int32_t slot[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) slot[k] = slot_of_row[*columns_int(near, k, line)];
    /* Nearly always one turn of the loop, which reads on into the neighbours of other slots or the spare ones. */
    typedef int32_t Eight __attribute__((vector_size(32)));
    Eight found = {0};
#pragma GCC unroll 2
    for (int k = 0; k < pair_first_corners(kind); k++)
        for (int32_t i = topology->first_neighbour[slot[k]], end = topology->first_neighbour[slot[k] + 1]; i < end;
             i += SPARE_NEIGHBOURS) {
            Eight others;
            memcpy(&others, topology->neighbours + i, sizeof others);
            found |= ((others == slot[2]) | (others == slot[3]) | (others == slot[pair_first_corners(kind)])) &
                     ((Eight){0, 1, 2, 3, 4, 5, 6, 7} < end - i);
        }
    uint64_t words[4];
    memcpy(words, &found, sizeof words);
    return words[0] | words[1] | words[2] | words[3];
}

WIDE_INLINE WideMask lanes_an_edge_apart(PairKind kind, const Columns *near, int64_t line, WideMask lanes,
                                         const IslandLayout *layout, const Topology *topology) {
    unsigned found = 0;
    EACH_BIT (lane, mask_bits(lanes))
        found |= (unsigned)an_edge_apart(kind, near, line + lane, layout->slot.items, topology) << lane;
    return mask_from_bits(found);
}

WIDE_INLINE void add_contacts(PairKind kind, Columns near, const IslandLayout *layout, ContactRule rule,
                              Columns *table) {
    Columns contacts = *table;
    for (int64_t line = 0; line < near.count; line += WIDE_LANES) {
        WideRow rows[4];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) rows[k] = wide_gather_rows(layout->rest.items, columns_int(&near, k, line));
        WideWeights weights = weights_of(kind, &near, line);
        Weighed rest = weigh_rows(kind, rows, &weights);
        WideMask chosen = mask_first(near.count - line);
        Wide target = wide_all(rule.distance), rest_gap = wide3_length(rest.vector),
             distance = column_load(&near, NEAR_DISTANCE, line);
        if (rule.one_garment) {
            target = wide_min(rule.rest_gap_share * rest_gap, target);
            chosen = mask_and(chosen, wide_at_most(wide_all(rule.least_rest_gap), rest_gap));
        }
        chosen = mask_and(chosen, wide_less(distance * rule.distance, target * rule.range));
        if (rule.rings) {
            WideMask ring =
                lanes_an_edge_apart(kind, &near, line, mask_and(chosen, wide_less(rest_gap, wide_all(rule.ring_reach))),
                                    layout, rule.rings);
            target = wide_select(ring, wide_min(target, wide_all(LEAST_DISTANCE)), target);
            chosen = mask_and(chosen, mask_or(mask_not(ring), wide_less(distance, wide_all(RING_RANGE))));
        }
        if (!mask_any(chosen)) continue;
        columns_append_lanes(&contacts, CONTACT_GAP, chosen, &near, line);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            column_append(&contacts, CONTACT_OFFSET + k, chosen,
                          wide_of_bits(wide_int_load(columns_int(&near, k, line)) * OFFSETS_PER_ROW));
        column_append(&contacts, CONTACT_GAP, chosen, column_load(&near, NEAR_START, line) - target);
        column_append(&contacts, CONTACT_TARGET, chosen, target);
        column_append(&contacts, CONTACT_THIN, chosen, wide_all(rule.distance < THIN_CONTACT ? rule.distance : 1e9f));
        column_append(&contacts, CONTACT_FRICTION, chosen,
                      rule.first_friction_share * rest.first_w + (1 - rule.first_friction_share) * rest.second_w);
        wide_store(columns_float(&contacts, CONTACT_LAYER_WEIGHT, contacts.count), wide_all(rule.layer_weight));
        WideMask crease = wide_less(wide_compress(chosen, rest_gap), wide_all(rule.crease_reach));
        wide_store(columns_float(&contacts, CONTACT_PRELOAD, contacts.count),
                   wide_select(crease, wide_zero(), wide_all(-1)));
        wide_store(columns_float(&contacts, CONTACT_PUSHED, contacts.count), wide_zero());
        wide_store(columns_float(&contacts, CONTACT_OPENED_SHARE, contacts.count),
                   wide_select(crease, wide_all(CREASE_SHARE), wide_all(rule.one_garment ? GENTLE_SHARE : 1)));
        for (int column = CONTACT_IMPULSE; column < CONTACT_COLUMNS; column++)
            wide_store(columns_float(&contacts, column, contacts.count), wide_zero());
        contacts.count += mask_count(chosen);
    }
    table->count = contacts.count;
}

void WIDE_NAME(contacts_add)(Columns *contacts, Columns *near, const IslandLayout *layout, PairKind kind,
                             const ContactRule *rule) {
    columns_pad(near, PAIR_COLUMNS);
    columns_reserve(contacts, CONTACT_COLUMNS, near->count);
    if (kind == PAIR_EDGE_EDGE)
        add_contacts(PAIR_EDGE_EDGE, *near, layout, *rule, contacts);
    else
        add_contacts(PAIR_VERTEX_TRIANGLE, *near, layout, *rule, contacts);
}
