#include "io/store/slab.h"

#include "core/vec.h"

#include <zlib.h>

/* Puts the rows that another rank has sent into their places. Returns their end. */
static const unsigned char *take_rows(Slabs *slabs, const unsigned char *next) {
    ARRAY_EACH (slab, *slabs) {
        Rows rows;
        memcpy(&rows, next, sizeof rows);
        size_t size = row_size(slab->shape);
        memcpy((char *)slab->rows + (size_t)rows.first * size, next + sizeof rows, (size_t)rows.count * size);
        next += sizeof rows + (size_t)rows.count * size;
    }
    return next;
}

void slabs_gather_rows(Ranks *ranks, Slabs *slabs) {
    if (ranks_count(ranks) == 1) return;
    Bytes sent = {0};
    ARRAY_EACH (slab, *slabs) {
        bool first = ranks_self(ranks) == 0;
        if (!first) {
            bytes_append(&sent, &slab->own, sizeof slab->own);
            bytes_append(&sent, slab->rows, (size_t)slab->own.count * row_size(slab->shape));
        }
        slab->own = (Rows){0, first ? slab->total : 0};
        slab->rows = memory_resize(slab->rows, slab->own.count, row_size(slab->shape));
    }
    ranks_join_at_first(ranks, &sent);
    for (int64_t at = 0; at < sent.count;) at = take_rows(slabs, sent.items + at) - sent.items;
    ARRAY_FREE(sent);
}

/* What one rank's rows add to the checksum of a block. */
typedef struct {
    int64_t block;
    uint32_t slab, crc;
} ChecksumPart;

/* A CRC is linear, so a block's is the exclusive or of its parts', each advanced past the bytes that follow it. */
static void add_parts(const Slab *slab, uint32_t index, Bytes *parts) {
    size_t size = row_size(slab->shape);
    for (int64_t first = slab->own.first, end = first + slab->own.count; first < end;) {
        int64_t block = first / CHECKSUM_ROWS, block_end = MIN((block + 1) * CHECKSUM_ROWS, slab->total);
        int64_t last = MIN(block_end, end);
        const unsigned char *bytes = (const unsigned char *)slab->rows + (size_t)(first - slab->own.first) * size;
        uLong crc = crc32_z(0, bytes, (size_t)(last - first) * size);
        if (last < block_end) crc = crc32_combine(crc, 0, (block_end - last) * (z_off_t)size);
        bytes_append(parts, &(ChecksumPart){block, index, (uint32_t)crc}, sizeof(ChecksumPart));
        first = last;
    }
}

void slabs_gather_checksums(Ranks *ranks, Slabs *slabs, bool gathered) {
    Message parts = {0};
    ARRAY_EACH (slab, *slabs) {
        if (slab->own.count) add_parts(slab, (uint32_t)(slab - slabs->items), &parts.bytes);
        if (ranks_self(ranks) == 0) slab->checksums = NEW(uint32_t, checksum_count(slab->total));
    }
    if (!gathered) ranks_join_at_first(ranks, &parts.bytes);
    MESSAGE_EACH (const ChecksumPart, part, &parts) slabs->items[part->slab].checksums[part->block] ^= part->crc;
    ARRAY_FREE(parts.bytes);
}
