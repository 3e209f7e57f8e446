/* The movement that the server and every predicting client run. Call your own in place of this.
 * It must give the same numbers on both: no clock or randomness in a step.
 * simulate.h describes every hook. */
#define SIMULATE_MAIN
#include "simulate.h"

enum { MAX_SKATERS = 1024, FULL_TANK = 60 };
static const float THRUST = 30, DRAG = 3;

struct SimBody {
    int present;
    float x, z, vx, vz, push_x, push_z;
    /* Steps of boost left. */
    int fuel;
};

struct SimWorld {
    /* Those from `used` on have never been present. */
    int used;
    SimBody skaters[MAX_SKATERS];
};

static SimWorld *open_world(const char *params) { return calloc(1, sizeof(SimWorld)); }
static void close_world(SimWorld *world) { free(world); }

static SimBody *create_body(SimWorld *world, const char *id, const SimRecord *row) {
    int place = 0;
    while (place < world->used && world->skaters[place].present) place++;
    if (place == MAX_SKATERS) sim_fail("the rink is full; set server.room_size");
    if (place == world->used) world->used++;
    world->skaters[place] = (SimBody){.present = 1};
    return &world->skaters[place];
}

static void remove_body(SimWorld *world, SimBody *skater) { skater->present = 0; }

static void read_pose(SimWorld *world, SimBody *skater, SimPose *pose) {
    pose->x = skater->x, pose->z = skater->z, pose->vx = skater->vx, pose->vz = skater->vz;
}

static void write_pose(SimWorld *world, SimBody *skater, const SimPose *pose) {
    skater->x = pose->x, skater->z = pose->z, skater->vx = pose->vx, skater->vz = pose->vz;
}

/* What your netcode sends beside the pose. Take these two out of sim_game, and `simulate check` shows what that breaks. */
static void read_state(SimWorld *world, SimBody *skater, SimRecord *row) { sim_set(row, "fuel", skater->fuel); }
static void write_state(SimWorld *world, SimBody *skater, const SimRecord *row) { skater->fuel = sim_get(row, "fuel"); }

static void apply_intent(SimWorld *world, SimBody *skater, const SimRecord *row) {
    int boosting = sim_get(row, "boost") && skater->fuel >= 2;
    skater->fuel += boosting ? -2 : skater->fuel < FULL_TANK;
    float thrust = boosting ? 2 * THRUST : THRUST;
    skater->push_x = sim_get(row, "right") * thrust;
    skater->push_z = sim_get(row, "forward") * thrust;
}

static void step(SimWorld *world, double seconds) {
    float dt = seconds;
    for (SimBody *skater = world->skaters; skater < world->skaters + world->used; skater++) {
        if (!skater->present) continue;
        skater->vx += (skater->push_x - skater->vx * DRAG) * dt;
        skater->vz += (skater->push_z - skater->vz * DRAG) * dt;
        skater->x += skater->vx * dt;
        skater->z += skater->vz * dt;
        skater->push_x = skater->push_z = 0;
    }
}

const SimGame sim_game = {
    /* A scenario's own `schema` replaces this one. */
    .description = SIM_JSON({
        "runtime": "C",
        "schema": [{
            "name": "skaters",
            "owned": true,
            "fields": [
                {"name": "x", "type": "f32"}, {"name": "z", "type": "f32"},
                {"name": "vx", "type": "f32"}, {"name": "vz", "type": "f32"},
                {"name": "fuel", "type": "u8"},
                {"name": "right", "type": "i8"}, {"name": "forward", "type": "i8"}, {"name": "boost", "type": "bool"}
            ],
            "body": {"x": "x", "z": "z", "vx": "vx", "vz": "vz"},
            "state": ["fuel"],
            "intents": ["right", "forward", "boost"],
            "spawn": {"x": {"min": -20, "max": 20}, "z": {"min": -20, "max": 20}, "fuel": {"min": 60, "max": 60}}
        }]
    }),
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
};
