#include "partition/circle.h"

#include "core/sets.h"
#include "partition/ranks_mpi.h"

typedef struct {
    int32_t low, high;
} Tie;

Circle circle_create(Ranks *ranks, const Halo *halo) {
    ARRAY(Tie) own = {0};
    ARRAY_EACH (link, halo->links)
        if (link->rank > ranks->self) ARRAY_PUSH(own, (Tie){ranks->self, link->rank});
    int64_t count;
    Tie *ties = ranks_gather_all(ranks, own.items, own.count, sizeof *ties, &count);
    int32_t *root = NEW(int32_t, ranks->count);
    for (int32_t rank = 0; rank < ranks->count; rank++) root[rank] = rank;
    for (int64_t i = 0; i < count; i++) {
        int32_t low = set_root(root, ties[i].low);
        root[set_root(root, ties[i].high)] = low;
    }
    Circle circle = {0};
    for (int32_t rank = 0, own_root = set_root(root, ranks->self); rank < ranks->count; rank++) {
        if (rank == ranks->self) circle.own_place = (int32_t)circle.members.count;
        if (set_root(root, rank) == own_root) ARRAY_PUSH(circle.members, rank);
    }
    free(root);
    free(ties);
    ARRAY_FREE(own);
    return circle;
}

void circle_free(Circle *circle) { ARRAY_FREE(circle->members); }

static int compare_ranks(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

bool circle_serves(const Circle *circle, const HaloWish *wishes, int64_t count) {
    Indices members = circle->members;
    if (!members.count) return false;
    if (!count) return members.count == 1;
    for (int64_t i = 0; i < count; i++) {
        if (i && wishes[i].owner == wishes[i - 1].owner) continue;
        if (!bsearch(&wishes[i].owner, members.items, (size_t)members.count, sizeof(int32_t), compare_ranks))
            return false;
    }
    return true;
}

/* Each round doubles the number of members that one has heard from. To hear from some twice does no harm. */
uint8_t circle_any(Ranks *ranks, const Circle *circle, uint8_t bits) {
    int64_t count = circle->members.count;
    for (int64_t away = 1; away < count; away *= 2) {
        uint8_t heard;
        MPI_Sendrecv(&bits, 1, MPI_BYTE, circle->members.items[(circle->own_place + away) % count], TAG_CIRCLE, &heard,
                     1, MPI_BYTE, circle->members.items[(circle->own_place + count - away) % count], TAG_CIRCLE,
                     ranks->communicator, MPI_STATUS_IGNORE);
        bits |= heard;
    }
    return bits;
}
