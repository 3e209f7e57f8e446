/* The pile's hooks with nothing behind them, so that a step of it costs only the calls. */
#define SIMULATE_MAIN
#include "../../internal/game/wasm/simulate.h"

static SimWorld *open_world(const char *params) { return malloc(1); }
static SimBody *create_body(SimWorld *w, const char *id, const SimRecord *row) { return malloc(1); }
static void remove_body(SimWorld *w, SimBody *b) {}
static void read_pose(SimWorld *w, SimBody *b, SimPose *pose) {}
static void write_pose(SimWorld *w, SimBody *b, const SimPose *pose) {}
static void read_state(SimWorld *w, SimBody *b, SimRecord *row) {}
static void take_row(SimWorld *w, SimBody *b, const SimRecord *row) {}
static void step(SimWorld *w, double dt) {}

const SimGame sim_game = {
    .open = open_world, .create_body = create_body, .remove_body = remove_body, .read_pose = read_pose,
    .write_pose = write_pose, .step = step, .apply_intent = take_row, .read_state = read_state, .write_state = take_row,
};
