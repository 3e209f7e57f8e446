// A slider whose timer is in a base class, behind a unique_ptr.
#define SIMULATE_MAIN
#include "../simulate.h"
#include <memory>

struct Timed {
    static const int period = 9;
    int coyote = 0;
};
struct Jumper : Timed { float height = 2; };
struct SimBody {
    float x = 0, vx = 0;
    std::unique_ptr<Jumper> jumper{new Jumper};
};
struct SimWorld { SimBody *bodies[256] = {}; int count = 0; };

const SimGame sim_game = {
    .open = [](const char *) { return new SimWorld; },
    .create_body = [](SimWorld *w, const char *, const SimRecord *) { return w->bodies[w->count++] = new SimBody; },
    .remove_body = [](SimWorld *, SimBody *) {},
    .read_pose = [](SimWorld *, SimBody *b, SimPose *pose) { pose->x = b->x, pose->vx = b->vx; },
    .write_pose = [](SimWorld *, SimBody *b, const SimPose *pose) { b->x = pose->x, b->vx = pose->vx; },
    .step = [](SimWorld *w, double dt) {
        for (int i = 0; i < w->count; i++) w->bodies[i]->x += w->bodies[i]->vx * (float)dt;
    },
    .apply_intent = [](SimWorld *, SimBody *b, const SimRecord *row) { b->vx = sim_get(row, "move") * (++b->jumper->coyote % Timed::period); },
};
