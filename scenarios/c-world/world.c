/* The built-in `runner` game in C, bit for bit: characters run and jump on an
 * endless floor. Build it without fused arithmetic, which would change the bits:
 *
 *     cc -O2 -ffp-contract=off -o world world.c
 */
#include "frames.h"

enum { X, Y, Z, QX, QY, QZ, QW, VX, VY, VZ, WX, WY, WZ, CHANNELS };
enum { FIELD_X, FIELD_Y, FIELD_VX, FIELD_VY, FIELD_MOVE, FIELD_JUMP, FIELDS };

static const char *const field_names[FIELDS] = {"x", "y", "vx", "vy", "move", "jump"};
static const double run_speed = 6, jump_speed = 8, gravity = -20;

typedef struct {
    double vector[CHANNELS], drift[3], from, span;
} Pin;

typedef struct {
    int live, proxy;
    double x, y, vx, vy;
    double row[FIELDS];
    Pin pin;
} Runner;

/* The game. */

static void write_pose(Runner *r, const double *pose) {
    r->x = pose[X], r->y = pose[Y], r->vx = pose[VX], r->vy = pose[VY];
}

static void apply_intent(Runner *r) {
    double move = r->row[FIELD_MOVE];
    r->vx = (move < -1 ? -1 : move > 1 ? 1 : move) * run_speed;
    if (r->row[FIELD_JUMP] != 0 && r->y <= 0) r->vy = jump_speed;
}

/* Rounds as the wire does, so that a client that rebases holds what the server
 * holds. Without `volatile`, GCC 12's vectorizer can drop the rounding. */
static double single(double value) {
    volatile float rounded = (float)value;
    return rounded;
}

static void move(Runner *r, double dt) {
    r->vy = single(r->vy + gravity * dt);
    r->x = single(r->x + r->vx * dt);
    r->y = single(r->y + r->vy * dt);
    if (r->y <= 0) r->y = r->vy = 0;
}

/* The host. A world is an array of runners by slot, and `worlds` an array of those by id. */

static Buffer worlds;

/* Returns an item of an array, which grows with zeroed items to hold it. */
static void *item(Buffer *array, size_t index, size_t size) {
    while (array->size <= index * size) memset(extend(array, size), 0, size);
    return array->bytes + index * size;
}

static Buffer *get_world(void) { return item(&worlds, get_u32(), sizeof(Buffer)); }

static Runner *get_runner(void) {
    Buffer *world = get_world();
    return item(world, get_u32(), sizeof(Runner));
}

static void get_pose(Runner *r) {
    double pose[CHANNELS];
    get(pose, sizeof pose);
    write_pose(r, pose);
}

static void describe(void) {
    const char *description = "{\"runtime\":\"C\"}";
    begin_message(DESCRIPTION, 4 + strlen(description));
    put_text(description);
}

static void check_schema(void) {
    int fits = get_u32() == 1 && get_text_is("runners") && get_u32() == CHANNELS && get_u32() == FIELDS;
    for (int field = 0; fits && field < FIELDS; field++) {
        fits = get_text_is(field_names[field]);
        get_u32(); /* its entry in the vector */
    }
    if (!fits) fail("this world needs one collection, runners, with the fields x, y, vx, vy, move and jump in that order");
}

static void create(void) {
    Runner *r = get_runner();
    *r = (Runner){.live = 1};
    get_u32();       /* the collection */
    get_text_is(""); /* the id */
    get(r->row, sizeof r->row);
    get_pose(r);
}

static void pin(void) {
    Runner *r = get_runner();
    r->proxy = 1;
    get(&r->pin, sizeof r->pin);
}

static void place(Runner *r, double step) {
    double steps = step - r->pin.from < r->pin.span ? step - r->pin.from : r->pin.span;
    write_pose(r, r->pin.vector);
    if (steps > 0) r->x += r->pin.drift[X] * steps, r->y += r->pin.drift[Y] * steps;
}

/* Runners never touch, so slot order is as good as creation order here. */
static void step(void) {
    Buffer *world = get_world();
    double number = get_f64(), dt = get_f64();
    for (size_t slot = 0; slot < world->size / sizeof(Runner); slot++) {
        Runner *r = item(world, slot, sizeof(Runner));
        if (r->live && r->proxy) {
            place(r, number);
        } else if (r->live) {
            apply_intent(r);
            move(r, dt);
        }
    }
}

static void read_pose(void) {
    Runner *r = get_runner();
    double pose[CHANNELS] = {[X] = r->x, [Y] = r->y, [QW] = 1, [VX] = r->vx, [VY] = r->vy};
    begin_message(VECTOR, sizeof pose);
    put(pose, sizeof pose);
}

int main(void) {
    open_pipes();
    while (receive()) {
        for (int kind; (kind = next_message()) != 0;) {
            switch (kind) {
            case HELLO: describe(); break;
            case SCHEMA: check_schema(); break;
            case OPEN: get_world()->size = 0; break;
            case CREATE: create(); break;
            case REMOVE: get_runner()->live = 0; break;
            case SET_ROW: get(get_runner()->row, sizeof(double[FIELDS])); break;
            case WRITE: get_pose(get_runner()); break;
            case PIN: pin(); break;
            case STEP: step(); break;
            case READ: read_pose(); break;
            default: break; /* this game has no use for Close, Configure or Update */
            }
        }
        begin_message(DONE, 0);
        send_reply();
    }
    return 0;
}
