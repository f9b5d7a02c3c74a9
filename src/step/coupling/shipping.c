#include "step/coupling/shipping.h"

/* How far ahead of a patch, in metres, impacts of the next step are looked for. */
static const double FORESIGHT = 0.04;
/* A wish may grow by this many metres over the size of one horizon. */
static const double WISH_SLACK = 0.1;

/* In a parcel, `count` faces follow it. */
typedef struct {
    Region region;
    int64_t count;
} Label;

static void forget_sent(Shipping *shipping) {
    ARRAY_EACH (bits, shipping->sent) ARRAY_FREE(*bits);
    ARRAY_FREE(shipping->sent);
}

void shipping_free(Shipping *shipping) {
    sheets_free(&shipping->sheets);
    bvh_free(&shipping->holders);
    forget_sent(shipping);
}

static Region region_union(Region a, Region b) { return (Region){box_union(a.bounds, b.bounds), a.groups | b.groups}; }

static void fetch_patch(const void *cloth, int64_t patch, ClothFaces *faces) { cloth_patch_faces(cloth, patch, faces); }

/* Returns the region around them. */
static Region announce_patches(Shipping *shipping) {
    Region all = {box_empty(), 0};
    for (int64_t patch = 0; patch < cloth_patch_count(shipping->cloth); patch++) {
        Region region;
        Box swept = cloth_patch_bounds(shipping->cloth, patch, &region.groups);
        if (!region.groups || !vec_finite(box_size(swept))) continue;
        /* A patch cannot have moved further than its swept box is long. */
        Vec3 ahead = vec_min(box_size(swept), vec_all(FORESIGHT));
        region.bounds = (Box){vec_sub(swept.low, ahead), vec_add(swept.high, ahead)};
        sheets_announce(&shipping->sheets, patch, region.bounds, region.groups);
        all = region_union(all, region);
    }
    return all;
}

void shipping_start(Shipping *shipping) {
    sheets_clear(&shipping->sheets);
    shipping->sheets.fetch = fetch_patch;
    shipping->sheets.context = shipping->cloth;
    shipping->all = announce_patches(shipping);

    int64_t count = ranks_count(shipping->ranks);
    Region *held = ranks_gather_each(shipping->ranks, &shipping->all, sizeof *held);
    Box *boxes = NEW(Box, count);
    forget_sent(shipping);
    for (int64_t rank = 0; rank < count; rank++) {
        shipping->all = region_union(shipping->all, held[rank]);
        boxes[rank] = rank == ranks_self(shipping->ranks) ? box_empty() : held[rank].bounds;
        ARRAY_PUSH(shipping->sent, (Ids){0});
    }
    bvh_free(&shipping->holders);
    shipping->holders = bvh_build(boxes, (int32_t)count);
    free(boxes);
    free(held);
}

void shipping_wish(Regions *wishes, Box horizon, uint64_t groups) {
    Region wish = {horizon, groups};
    if (wishes->count) {
        Region *last = &wishes->items[wishes->count - 1], both = region_union(*last, wish);
        Vec3 growth = vec_sub(box_size(both.bounds), box_size(horizon));
        if (MAX(growth.x, MAX(growth.y, growth.z)) < WISH_SLACK) {
            *last = both;
            return;
        }
    }
    ARRAY_PUSH(*wishes, wish);
}

/* Returns whether the bit was clear. */
static bool mark(Ids *bits, int64_t index) {
    while (bits->count <= index / 32) ARRAY_PUSH(*bits, 0);
    int64_t bit = INT64_C(1) << index % 32, before = bits->items[index / 32];
    bits->items[index / 32] |= bit;
    return !(before & bit);
}

static void pack_wished(Shipping *shipping, const Parcel *parcel, Mail *replies) {
    Sheets *sheets = &shipping->sheets;
    const Region *wishes = (const Region *)parcel->bytes.items;
    Indices near = {0};
    for (int64_t i = 0; i < parcel->bytes.count / (int64_t)sizeof *wishes; i++) {
        near.count = 0;
        bvh_overlaps(&sheets->tree, wishes[i].bounds, &near);
        ARRAY_EACH (index, near) {
            Piece *piece = &sheets->pieces.items[*index];
            if (piece->patch < 0 || !(piece->groups & wishes[i].groups)) continue;
            if (!mark(&shipping->sent.items[parcel->rank], piece->patch)) continue;
            sheets_fetch(sheets, piece);
            Bytes *reply = mail_to(replies, parcel->rank);
            bytes_append(reply, &(Label){{piece->bounds, piece->groups}, piece->count}, sizeof(Label));
            bytes_append(reply, sheets->faces.items + piece->first, (size_t)piece->count * sizeof(ClothFace));
        }
    }
    ARRAY_FREE(near);
}

static void unpack(Sheets *sheets, const Bytes *bytes) {
    for (const unsigned char *next = bytes->items; next < bytes->items + bytes->count;) {
        const Label *label = (const Label *)next;
        const ClothFace *faces = (const ClothFace *)(label + 1);
        sheets_add(sheets, label->region.bounds, label->region.groups, faces, label->count);
        next = (const unsigned char *)(faces + label->count);
    }
}

static Mail deliver_and_free(Ranks *ranks, Mail *outgoing) {
    Mail incoming = ranks_deliver(ranks, outgoing);
    mail_free(outgoing);
    return incoming;
}

void shipping_fetch(Shipping *shipping, const Regions *wishes) {
    Mail orders = {0}, replies = {0};
    Indices holders = {0};
    ARRAY_EACH (wish, *wishes) {
        holders.count = 0;
        bvh_overlaps(&shipping->holders, wish->bounds, &holders);
        ARRAY_EACH (rank, holders) bytes_append(mail_to(&orders, *rank), wish, sizeof *wish);
    }
    ARRAY_FREE(holders);
    Mail asked = deliver_and_free(shipping->ranks, &orders);
    if (asked.count) sheets_index(&shipping->sheets);
    ARRAY_EACH (parcel, asked) pack_wished(shipping, parcel, &replies);
    Mail arrived = deliver_and_free(shipping->ranks, &replies);
    ARRAY_EACH (parcel, arrived) unpack(&shipping->sheets, &parcel->bytes);
    if (wishes->count) sheets_index(&shipping->sheets);
    mail_free(&asked);
    mail_free(&arrived);
}
