/* Moving the beads. Rows are taken as a flat run of numbers, of which every fourth is not a coordinate. */
#include "grains/contact_wide.h"

/* The lanes that hold the last of each `numbers`, which is 4 or 8. */
WIDE_INLINE WideMask is_last_of(int numbers, int64_t at) {
    WideInt place = wide_int_lanes() + wide_int_all(WIDE_LANES < numbers ? (int32_t)(at % numbers) : 0);
    return wide_int_equal(place & (uint32_t)(numbers - 1), wide_int_all(numbers - 1));
}

WIDE_INLINE void advance(float *places, int64_t at, Wide velocity, Wide quanta) {
    Wide most = wide_all(0x1p30F), move = wide_clamp(velocity * quanta, -most, most);
    wide_int_store(places + at,
                   wide_int_load(places + at) + wide_round(wide_or_zero(mask_not(is_last_of(4, at)), move)));
}

/* Where beads spin, the inverse mass gets no kick and is kept whole. */
WIDE_INLINE void spend_kicks(const Pass *pass, int64_t at, Wide kept, Wide gained, bool spins) {
    float *motions = (float *)pass->motions + at, *kicks = (float *)pass->kicks + at;
    WideInt kick = wide_int_load(kicks);
    Wide motion = wide_load(motions);
    Wide velocity = wide_fma(wide_fma(wide_from_int(kick), wide_all(KICK_UNIT), motion), kept, gained);
    WideInt count = wide_int_min(wide_int_max(kick, wide_int_all(1)), wide_int_all(CONTACT_COUNT_MASK));
    Wide last = spins ? wide_from_int(count) : wide_of_bits(wide_bits(inverse_mass_of(motion)) | count);
    wide_store(motions, wide_select(is_last_of(spins ? 8 : 4, at), last, velocity));
    wide_store(kicks, wide_zero());
}

/* The numbers from `first` up to `end`. Shared drives repeat from vector to vector, if one holds a bead's rows. */
WIDE_INLINE void spend_all(const Pass *pass, Drives drives, int64_t first, int64_t end, bool spins) {
    const float *kept = &drives.kept->x, *gained = &drives.gained->x;
    if (drives.shared && WIDE_LANES >= 8) {
        Wide all_kept = wide_load(kept), all_gained = wide_load(gained);
        for (int64_t at = first; at < end; at += WIDE_LANES) spend_kicks(pass, at, all_kept, all_gained, spins);
        return;
    }
    for (int64_t at = first; at < end; at += WIDE_LANES) {
        int64_t drive = drives.shared ? at & (4 * BATCH - 1) : at;
        spend_kicks(pass, at, wide_load(kept + drive), wide_load(gained + drive), spins);
    }
}

WIDE_INLINE void advance_all(const Pass *pass, int64_t first, int64_t end) {
    float *places = (float *)pass->places;
    const float *motions = (const float *)pass->motions;
    Wide quanta = wide_all(1 / pass->quantum_speed);
    if (pass->spins)
        for (int64_t at = 4 * first; at < 4 * end; at += WIDE_LANES)
            advance(places, at, twins_load_first(motions, at), quanta);
    else
        for (int64_t at = 4 * first; at < 4 * end; at += WIDE_LANES)
            advance(places, at, wide_load(motions + at), quanta);
}

/* So many beads stay in the nearest cache between the two loops. */
enum { RUN = 8 * BATCH };

void WIDE_NAME(pass_move)(const Pass *shared, Drives drives, int64_t first, int64_t end) {
    const Pass pass = *shared;
    BeadPlace beyond[4];
    COPY(beyond, pass.places + end, 4);
    for (; first < end; first += RUN) {
        if (pass.spins)
            spend_all(&pass, drives, 8 * first, 8 * MIN(first + RUN, end), true);
        else
            spend_all(&pass, drives, 4 * first, 4 * MIN(first + RUN, end), false);
        advance_all(&pass, first, MIN(first + RUN, end));
    }
    COPY(pass.places + end, beyond, 4);
}

void WIDE_NAME(pass_follow)(const Pass *shared, int64_t first, int64_t end) {
    const Pass pass = *shared;
    advance_all(&pass, first, end);
}
