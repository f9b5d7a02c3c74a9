#include "cloth/solids/face_contacts.h"

void face_contacts_add(Columns *contacts, const int32_t *rows, Vec3 weights, Row plane, Row surface) {
    columns_reserve(contacts, FACE_COLUMNS, 1);
    int64_t line = contacts->count++;
    for (int k = 0; k < 3; k++) {
        *columns_int(contacts, FACE_ROW + k, line) = rows[k];
        *columns_float(contacts, FACE_WEIGHT + k, line) = (float)vec_axis(weights, k);
        *columns_float(contacts, FACE_NORMAL + k, line) = (float)vec_axis(row_vec(plane), k);
        *columns_float(contacts, FACE_MOTION + k, line) = (float)vec_axis(row_vec(surface), k);
    }
    *columns_float(contacts, FACE_GAP, line) = plane.w;
    *columns_float(contacts, FACE_FRICTION, line) = surface.w;
    *columns_float(contacts, FACE_GRIP, line) = INFINITY;
}

void face_contacts_want_rows(const Columns *contacts, uint8_t *states) {
    for (int k = 0; k < 3 && contacts->count; k++)
        for (const int32_t *row = columns_int(contacts, FACE_ROW + k, 0), *end = row + contacts->count; row < end;
             row++)
            states[*row] = ROW_WANTED;
}
