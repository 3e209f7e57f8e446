/* The built-in `runner` game in C, bit for bit: characters run and jump on an endless floor.
 * `make` builds it as WebAssembly and as a program. */
#define SIMULATE_MAIN
#include "../../internal/game/wasm/simulate.h" /* `simulate init c` writes a copy */

static const double run_speed = 6, jump_speed = 8, gravity = -20;

struct SimBody {
    double x, y, vx, vy;
    SimBody *next;
};

/* Runners never touch, so a step need not visit the proxies. */
struct SimWorld {
    SimBody *simulated, *proxies;
};

static SimWorld *open_world(const char *params) { return calloc(1, sizeof(SimWorld)); }

static void push(SimBody **list, SimBody *r) { r->next = *list, *list = r; }

static void take_out(SimBody **list, SimBody *r) {
    while (*list && *list != r) list = &(*list)->next;
    if (*list) *list = r->next;
}

static SimBody *create_body(SimWorld *w, const char *id, const SimRecord *row) {
    push(&w->simulated, calloc(1, sizeof(SimBody)));
    return w->simulated;
}

static void remove_body(SimWorld *w, SimBody *r) {
    take_out(&w->simulated, r), take_out(&w->proxies, r);
    free(r);
}

static void close_world(SimWorld *w) {
    while (w->simulated) remove_body(w, w->simulated);
    while (w->proxies) remove_body(w, w->proxies);
    free(w);
}

static void set_kinematic(SimWorld *w, SimBody *r) { take_out(&w->simulated, r), push(&w->proxies, r); }

static double proxy_range(SimWorld *w) { return 0; }

static void read_pose(SimWorld *w, SimBody *r, SimPose *pose) {
    pose->x = r->x, pose->y = r->y, pose->vx = r->vx, pose->vy = r->vy;
}

static void write_pose(SimWorld *w, SimBody *r, const SimPose *pose) {
    r->x = pose->x, r->y = pose->y, r->vx = pose->vx, r->vy = pose->vy;
}

static void apply_intent(SimWorld *w, SimBody *r, const SimRecord *row) {
    double move = sim_get(row, "move");
    r->vx = (move < -1 ? -1 : move > 1 ? 1 : move) * run_speed;
    if (sim_get(row, "jump") != 0 && r->y <= 0) r->vy = jump_speed;
}

/* Rounds as the wire does, so that a client that rebases holds what the server
 * holds. Without `volatile`, GCC 12's vectorizer can drop the rounding. */
static double single(double value) {
    volatile float rounded = (float)value;
    return rounded;
}

static void step(SimWorld *w, double dt) {
    for (SimBody *r = w->simulated; r; r = r->next) {
        r->vy = single(r->vy + gravity * dt);
        r->x = single(r->x + r->vx * dt);
        r->y = single(r->y + r->vy * dt);
        if (r->y <= 0) r->y = r->vy = 0;
    }
}

const SimGame sim_game = {
    .description = SIM_JSON({"runtime":"C"}),
    .open = open_world,
    .close = close_world,
    .create_body = create_body,
    .remove_body = remove_body,
    .read_pose = read_pose,
    .write_pose = write_pose,
    .step = step,
    .apply_intent = apply_intent,
    .set_kinematic = set_kinematic,
    .proxy_range = proxy_range,
};
