#include "partition/halo.h"

#include "partition/ranks_mpi.h"

struct HaloTraffic {
    Bytes outgoing, incoming;
    Requests requests;
};

HaloLink *halo_link(Halo *halo, int rank) {
    int64_t at = halo->links.count;
    while (at > 0 && halo->links.items[at - 1].rank > rank) at--;
    if (at > 0 && halo->links.items[at - 1].rank == rank) return &halo->links.items[at - 1];
    ARRAY_RESIZE(halo->links, halo->links.count + 1);
    COPY(halo->links.items + at + 1, halo->links.items + at, halo->links.count - 1 - at);
    halo->links.items[at] = (HaloLink){.rank = rank};
    return &halo->links.items[at];
}

Halo halo_create(Ranks *ranks, const HaloWish *wishes, int64_t count, int32_t (*row_of)(void *context, int64_t id),
                 void *context) {
    Halo halo = {0};
    Mail asking = {0};
    for (int64_t i = 0; i < count; i++) {
        bytes_append(mail_to(&asking, wishes[i].owner), &wishes[i].id, sizeof wishes[i].id);
        HaloLink *link = halo_link(&halo, wishes[i].owner);
        ARRAY_PUSH(link->received, wishes[i].row);
    }
    Mail asked = ranks_deliver(ranks, &asking);
    ARRAY_EACH (parcel, asked) {
        HaloLink *link = halo_link(&halo, parcel->rank);
        PARCEL_EACH (const int64_t, id, parcel) ARRAY_PUSH(link->sent, row_of(context, *id));
    }
    mail_free(&asking);
    mail_free(&asked);
    return halo;
}

void halo_free(Halo *halo) {
    ARRAY_EACH (link, halo->links) {
        ARRAY_FREE(link->sent);
        ARRAY_FREE(link->received);
    }
    ARRAY_FREE(halo->links);
    if (halo->traffic) {
        ARRAY_FREE(halo->traffic->outgoing);
        ARRAY_FREE(halo->traffic->incoming);
        ARRAY_FREE(halo->traffic->requests);
    }
    free(halo->traffic);
    halo->traffic = NULL;
}

/* The usual sizes are spelt out so that they compile to plain moves. */
static inline void copy_row(unsigned char *to, const unsigned char *from, size_t size) {
    if (size == 16)
        memcpy(to, from, 16);
    else if (size == 32)
        memcpy(to, from, 32);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, size);
}

static unsigned char *pack(unsigned char *to, const unsigned char *rows, Indices chosen, size_t size) {
    for (int64_t i = 0; i < chosen.count; i++, to += size) copy_row(to, rows + (size_t)chosen.items[i] * size, size);
    return to;
}

static HaloTraffic *prepare_traffic(Halo *halo, size_t row_size) {
    if (!halo->traffic) halo->traffic = NEW(HaloTraffic, 1);
    int64_t sent = 0, received = 0;
    ARRAY_EACH (link, halo->links) {
        sent += link->sent.count;
        received += link->received.count;
    }
    ARRAY_RESERVE(halo->traffic->outgoing, sent * (int64_t)row_size);
    ARRAY_RESERVE(halo->traffic->incoming, received * (int64_t)row_size);
    ARRAY_RESERVE(halo->traffic->requests, 2 * halo->links.count);
    halo->traffic->requests.count = 0;
    return halo->traffic;
}

void halo_begin(Ranks *ranks, Halo *halo, const void *rows, size_t row_size) {
    if (!halo->links.count) return;
    HaloTraffic *traffic = prepare_traffic(halo, row_size);
    Requests *requests = &traffic->requests;
    unsigned char *in = traffic->incoming.items, *out = traffic->outgoing.items;
    ARRAY_EACH (link, halo->links) {
        int size = (int)((size_t)link->received.count * row_size);
        if (link->rank == ranks->self)
            pack(in, rows, link->sent, row_size);
        else if (size)
            MPI_Irecv(in, size, MPI_BYTE, link->rank, TAG_HALO, ranks->communicator,
                      &requests->items[requests->count++]);
        in += size;
    }
    ARRAY_EACH (link, halo->links) {
        if (link->rank == ranks->self || !link->sent.count) continue;
        int size = (int)(pack(out, rows, link->sent, row_size) - out);
        MPI_Isend(out, size, MPI_BYTE, link->rank, TAG_HALO, ranks->communicator, &requests->items[requests->count++]);
        ranks->bytes_sent += size;
        out += size;
    }
}

void halo_end(Ranks *ranks, Halo *halo, void *rows, size_t row_size) {
    if (!halo->links.count) return;
    Requests *requests = &halo->traffic->requests;
    if (ranks->count > 1) MPI_Waitall((int)requests->count, requests->items, MPI_STATUSES_IGNORE);
    const unsigned char *in = halo->traffic->incoming.items;
    ARRAY_EACH (link, halo->links) {
        for (int64_t i = 0; i < link->received.count; i++, in += row_size)
            copy_row((unsigned char *)rows + (size_t)link->received.items[i] * row_size, in, row_size);
    }
}

static void ask_for_rows(const Halo *whole, const uint8_t *needed, Halo *part, Mail *asking) {
    ARRAY_EACH (link, whole->links) {
        Bytes *places = mail_to(asking, link->rank);
        HaloLink *narrow = halo_link(part, link->rank);
        narrow->sent.count = narrow->received.count = 0;
        for (int32_t place = 0; place < link->received.count; place++) {
            if (!needed[link->received.items[place]]) continue;
            ARRAY_PUSH(narrow->received, link->received.items[place]);
            bytes_append(places, &place, sizeof place);
        }
    }
}

void halo_narrow(Ranks *ranks, const Halo *whole, const uint8_t *needed, Halo *part) {
    Mail asking = {0}, asked = {0};
    ask_for_rows(whole, needed, part, &asking);
    ranks_swap(ranks, &asking, &asked);
    for (int64_t i = 0; i < asked.count; i++)
        PARCEL_EACH (const int32_t, place, &asked.items[i])
            ARRAY_PUSH(part->links.items[i].sent, whole->links.items[i].sent.items[*place]);
    mail_free(&asking);
    mail_free(&asked);
}
