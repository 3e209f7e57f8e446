/* Players shove a pile of boxes. Two faults can be planted, through the scenario's params:
 * `wind` blows only on the server, and `unsynced_timer` keeps the dash's timer out of the rows. */
#define SIMULATE_MAIN
#include "../../internal/game/wasm/simulate.h" /* `simulate init c` writes a copy */
#include "boxes/boxes.h"

enum { DASH_STEPS = 45 };
static const float THRUST = 14, DRAG = 2, DASH_SPEED = 4;

struct SimBody {
    int box;
    /* Steps until it may dash again. */
    int dash_timer;
};

struct SimWorld {
    Boxes *physics;
    SimBody bodies[MAX_BOXES];
};

/* One block holds a world, so that a save is a copy of it. */
typedef struct {
    SimWorld world;
    Boxes physics;
} Block;

static SimWorld *open_world(const char *params) {
    Block *block = calloc(1, sizeof(Block));
    block->world.physics = &block->physics;
    block->physics.reach = sim_param("reach", 4);
    return &block->world;
}

static void close_world(SimWorld *w) { free(w); }

static void *save(SimWorld *w, size_t *size) {
    *size = offsetof(Block, physics.contacts) + w->physics->contact_count * sizeof(Contact);
    return memcpy(malloc(*size), w, *size);
}

static void restore(SimWorld *w, const void *saved, size_t size) { memcpy(w, saved, size); }

static Box *box_of(SimWorld *w, SimBody *body) { return &w->physics->boxes[body->box]; }

static SimBody *create_body(SimWorld *w, const char *id, const SimRecord *row) {
    int box = boxes_add(w->physics, sim_is(row, "players") ? 4 : 1);
    if (box < 0) sim_fail("the pen is full; set server.room_size");
    w->bodies[box] = (SimBody){.box = box};
    return &w->bodies[box];
}

static void remove_body(SimWorld *w, SimBody *body) { boxes_remove(w->physics, body->box); }

static void set_kinematic(SimWorld *w, SimBody *body) { box_of(w, body)->inverse_mass = 0; }

static void read_pose(SimWorld *w, SimBody *body, SimPose *pose) {
    const float *p = box_of(w, body)->position, *v = box_of(w, body)->velocity;
    pose->x = p[0], pose->y = p[1], pose->z = p[2], pose->vx = v[0], pose->vy = v[1], pose->vz = v[2];
}

static void write_pose(SimWorld *w, SimBody *body, const SimPose *pose) {
    float *p = box_of(w, body)->position, *v = box_of(w, body)->velocity;
    p[0] = pose->x, p[1] = pose->y, p[2] = pose->z, v[0] = pose->vx, v[1] = pose->vy, v[2] = pose->vz;
}

static void read_state(SimWorld *w, SimBody *body, SimRecord *row) {
    if (!sim_param("unsynced_timer", 0)) sim_set(row, "cooldown", body->dash_timer);
}

static void write_state(SimWorld *w, SimBody *body, const SimRecord *row) {
    if (!sim_param("unsynced_timer", 0)) body->dash_timer = sim_get(row, "cooldown");
}

static void apply_intent(SimWorld *w, SimBody *body, const SimRecord *row) {
    if (!sim_is(row, "players")) return;
    float *v = box_of(w, body)->velocity, right = sim_get(row, "right"), forward = sim_get(row, "forward"), dt = 1.0f / 60;
    v[0] += (right * THRUST - v[0] * DRAG) * dt;
    v[2] += (forward * THRUST - v[2] * DRAG) * dt;
    if (body->dash_timer > 0) {
        body->dash_timer--;
    } else if (sim_get(row, "dash")) {
        v[0] += right * DASH_SPEED, v[2] += forward * DASH_SPEED, body->dash_timer = DASH_STEPS;
    }
}

static void step(SimWorld *w, double dt) {
    float wind = sim_is_server() ? sim_param("wind", 0) : 0;
    for (int box = 0; wind != 0 && box < w->physics->used; box++) w->physics->boxes[box].velocity[0] += wind * (float)dt;
    boxes_step(w->physics, dt);
}

const SimGame sim_game = {
    .description = SIM_JSON({"runtime": "C", "timestep": 0.016666666666666666}),
    .open = open_world,
    .close = close_world,
    .create_body = create_body,
    .remove_body = remove_body,
    .read_pose = read_pose,
    .write_pose = write_pose,
    .step = step,
    .apply_intent = apply_intent,
    .read_state = read_state,
    .write_state = write_state,
    .set_kinematic = set_kinematic,
    .save = save,
    .restore = restore,
};
