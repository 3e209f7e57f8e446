/* A slider whose step needs more stack than a module has by default. */
#define SIMULATE_MAIN
#include "../simulate.h"

struct SimBody { float x; };
struct SimWorld { SimBody body; };
static volatile float speeds[32768];

static SimWorld *open_world(const char *params) {
    for (int i = 0; i < 32768; i++) speeds[i] = 1;
    return calloc(1, sizeof(SimWorld));
}

static SimBody *create_body(SimWorld *w, const char *id, const SimRecord *row) { return &w->body; }
static void remove_body(SimWorld *w, SimBody *b) {}
static void read_pose(SimWorld *w, SimBody *b, SimPose *pose) { pose->x = b->x; }
static void write_pose(SimWorld *w, SimBody *b, const SimPose *pose) { b->x = pose->x; }

static void step(SimWorld *w, double dt) {
    volatile float contacts[32768];
    for (int i = 0; i < 8192; i++) contacts[i] = 5;
    w->body.x += speeds[20000] + contacts[0] - 5;
}

const SimGame sim_game = {
    .open = open_world, .create_body = create_body, .remove_body = remove_body, .read_pose = read_pose, .write_pose = write_pose, .step = step,
};
