/* A small solver for unit boxes that do not turn, in a pen with a floor. It stands for a physics
 * library: like one, it starts each contact from the impulses that the last step found. */
#ifndef BOXES_H
#define BOXES_H

#include <math.h>
#include <string.h>

enum { MAX_BOXES = 256, MAX_CONTACTS = 2048, ITERATIONS = 8 };
/* The floor and the walls are one body, which never moves. */
enum { PEN = MAX_BOXES };

typedef struct {
    int present;
    float inverse_mass, position[3], velocity[3];
} Box;

typedef struct {
    /* It pushes b away from a, along an axis in the direction of the sign. */
    int a, b, axis;
    float sign, depth;
    /* The impulse along the axis holds them apart, and the other two are friction. */
    float impulse[3];
} Contact;

typedef struct {
    /* The walls are this far from the middle. Boxes from `used` on have never been present. */
    float reach;
    int used, contact_count;
    Box boxes[MAX_BOXES + 1];
    /* They are in order of b, then a, then axis. */
    Contact contacts[MAX_CONTACTS];
} Boxes;

static const float BOX_GRAVITY = -10, BOX_FRICTION = 0.4f, BOX_MARGIN = 0.02f, BOX_SLOP = 0.01f, BOX_PUSH_OUT = 3;

/* Returns the new box's number, or -1 if there is no room. */
static int boxes_add(Boxes *w, float mass) {
    int box = 0;
    while (box < w->used && w->boxes[box].present) box++;
    if (box == MAX_BOXES) return -1;
    if (box == w->used) w->used++;
    w->boxes[box] = (Box){.present = 1, .inverse_mass = 1 / mass};
    return box;
}

static void boxes_remove(Boxes *w, int box) {
    int kept = 0;
    for (int i = 0; i < w->contact_count; i++) {
        if (w->contacts[i].a != box && w->contacts[i].b != box) w->contacts[kept++] = w->contacts[i];
    }
    w->contact_count = kept, w->boxes[box].present = 0;
}

static int boxes_rank(const Contact *c) { return (c->b * (MAX_BOXES + 1) + c->a) * 3 + c->axis; }

/* Returns a contact that is too shallow to count if the boxes are apart. */
static Contact boxes_touch(const Boxes *w, int a, int b) {
    Contact c = {.a = a, .b = b, .depth = 2};
    for (int axis = 0; axis < 3 && c.depth > -BOX_MARGIN; axis++) {
        float apart = w->boxes[b].position[axis] - w->boxes[a].position[axis];
        if (1 - fabsf(apart) < c.depth) c.axis = axis, c.sign = apart < 0 ? -1 : 1, c.depth = 1 - fabsf(apart);
    }
    return c;
}

static void boxes_find_contacts(Boxes *w) {
    static Contact found[MAX_CONTACTS];
    int count = 0;
    for (int b = 0; b < w->used; b++) {
        const Box *box = &w->boxes[b];
        for (int a = 0; box->present && a < b && count < MAX_CONTACTS; a++) {
            if (!w->boxes[a].present || w->boxes[a].inverse_mass + box->inverse_mass == 0) continue;
            found[count] = boxes_touch(w, a, b);
            count += found[count].depth > -BOX_MARGIN;
        }
        for (int axis = 0; box->present && box->inverse_mass > 0 && axis < 3 && count < MAX_CONTACTS; axis++) {
            float at = box->position[axis], depth = axis == 1 ? 0.5f - at : fabsf(at) + 0.5f - w->reach;
            found[count] = (Contact){.a = PEN, .b = b, .axis = axis, .sign = axis == 1 || at < 0 ? 1 : -1, .depth = depth};
            count += depth > -BOX_MARGIN;
        }
    }
    for (int i = 0, old = 0; i < count; i++) {
        while (old < w->contact_count && boxes_rank(&w->contacts[old]) < boxes_rank(&found[i])) old++;
        if (old < w->contact_count && boxes_rank(&w->contacts[old]) == boxes_rank(&found[i])) {
            memcpy(found[i].impulse, w->contacts[old].impulse, sizeof found[i].impulse);
        }
    }
    memcpy(w->contacts, found, count * sizeof(Contact));
    w->contact_count = count;
}

static void boxes_push(Boxes *w, const Contact *c, int axis, float impulse) {
    Box *a = &w->boxes[c->a], *b = &w->boxes[c->b];
    a->velocity[axis] -= c->sign * impulse * a->inverse_mass;
    b->velocity[axis] += c->sign * impulse * b->inverse_mass;
}

static float boxes_clamp(float value, float least, float most) { return value < least ? least : value > most ? most : value; }

/* Moves a contact's impulse on one axis towards that which gives a speed, within limits. */
static void boxes_relax(Boxes *w, Contact *c, int axis, float wanted, float least, float most) {
    const Box *a = &w->boxes[c->a], *b = &w->boxes[c->b];
    float speed = c->sign * (b->velocity[axis] - a->velocity[axis]), inverse_mass = a->inverse_mass + b->inverse_mass;
    float total = boxes_clamp(c->impulse[axis] + (wanted - speed) / inverse_mass, least, most);
    boxes_push(w, c, axis, total - c->impulse[axis]);
    c->impulse[axis] = total;
}

static void boxes_step(Boxes *w, float dt) {
    boxes_find_contacts(w);
    Contact *end = w->contacts + w->contact_count;
    for (int b = 0; b < w->used; b++) w->boxes[b].velocity[1] += w->boxes[b].inverse_mass > 0 ? BOX_GRAVITY * dt : 0;
    for (Contact *c = w->contacts; c < end; c++) {
        for (int axis = 0; axis < 3; axis++) boxes_push(w, c, axis, c->impulse[axis]);
    }
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (Contact *c = w->contacts; c < end; c++) {
            float parting = c->depth < 0 ? c->depth / dt : boxes_clamp(0.2f * (c->depth - BOX_SLOP) / dt, 0, BOX_PUSH_OUT);
            boxes_relax(w, c, c->axis, parting, 0, INFINITY);
            float grip = BOX_FRICTION * c->impulse[c->axis];
            boxes_relax(w, c, (c->axis + 1) % 3, 0, -grip, grip);
            boxes_relax(w, c, (c->axis + 2) % 3, 0, -grip, grip);
        }
    }
    for (int b = 0; b < w->used; b++) {
        for (int axis = 0; w->boxes[b].present && axis < 3; axis++) w->boxes[b].position[axis] += w->boxes[b].velocity[axis] * dt;
    }
}

#endif
