/* A slider, with the fault that params.fault picks. Tests find a line by its comment. */
#define SIMULATE_MAIN
#include "../simulate.h"
#include <assert.h>
#include <time.h>
#include <unistd.h>

enum { NONE, BAD_ADDRESS, DIVIDES, ASSERTS, EXITS, FAILS, MISTYPES, LOOPS, RECURSES, SLEEPS, LEAKS, OVERFLOWS,
       CLOCK, RANDOM, STATIC_TIMER, POINTED_TIMER, LISTED_TIMER, RAND, GROWS, READS_FILES, COUNTS, SHOOTS };

typedef struct { short heat; } Gun;
struct SimBody { float x, vx; int number, shoots; Gun *gun; };
struct SimWorld { int fault, count, steps; SimBody *bodies[256]; Gun *spares; };

struct { float dash_timer[256]; } game;
static volatile int zero;
static void *volatile kept;

static SimWorld *open_world(const char *params) {
    SimWorld *w = calloc(1, sizeof *w);
    w->fault = sim_param("fault", NONE), w->spares = calloc(300, sizeof(Gun));
    return w;
}

static SimBody *create_body(SimWorld *w, const char *id, const SimRecord *row) {
    if (sim_is(row, "scores")) return NULL;
    SimBody *b = w->bodies[w->count] = calloc(1, sizeof *b);
    b->number = w->count++, b->gun = calloc(1, sizeof(Gun)), b->shoots = sim_is(row, "sliders");
    return b;
}

static void remove_body(SimWorld *w, SimBody *b) { w->bodies[b->number] = NULL, free(b->gun), free(b); }
static void read_pose(SimWorld *w, SimBody *b, SimPose *pose) { pose->x = b->x, pose->vx = b->vx; }
static void write_pose(SimWorld *w, SimBody *b, const SimPose *pose) { b->x = pose->x, b->vx = pose->vx; }

static __attribute__((noinline)) long long fibonacci(int n) { return n < 2 ? n + zero : fibonacci(n - 1) ^ (fibonacci(n - 2) * 3); } /* RECURSES */

static __attribute__((noinline)) int deep(int n) {
    volatile char frame[512]; frame[0] = n; return zero ? 0 : deep(n + 1 + frame[0]) + frame[n & 1]; /* OVERFLOWS */
}

/* Each file that can be read is worth its first digit, at its own power of ten. */
static float files(void) {
    const char *paths[] = {"data/speed", "secret", "data/../secret", "data/link"};
    FILE *changed = fopen("data/speed", "r+");
    if (changed) fputc('1', changed), fclose(changed);
    float sum = fopen("data/new", "w") ? -1e6 : 0;
    for (int i = 0, worth = 1; i < 4; i++, worth *= 10) {
        FILE *file = fopen(paths[i], "r");
        if (file) sum += worth * (fgetc(file) - '0'), fclose(file);
    }
    return sum;
}

static void apply_intent(SimWorld *w, SimBody *b, const SimRecord *row) {
    if (!b->shoots) {
        if (w->steps == 2) sim_remove_row(b);
        return;
    }
    struct timespec now;
    unsigned char drawn;
    b->vx = sim_get(row, "move");
    switch (w->fault) {
    case BAD_ADDRESS: *(volatile int *)(size_t)(0x7ffffff0 + zero) = 1; break; /* BAD_ADDRESS */
    case DIVIDES: b->vx = 100 / zero; break; /* DIVIDES */
    case ASSERTS: assert(zero); break; /* ASSERTS */
    case EXITS: exit(3); /* EXITS */
    case FAILS: sim_fail("no level"); break; /* FAILS */
    case MISTYPES: b->vx = sim_get(row, "mvoe"); break; /* MISTYPES */
    case LOOPS: while (!zero) b->x++; break; /* LOOPS */
    case RECURSES: b->vx = fibonacci(90); break;
    case SLEEPS: sleep(1000); break; /* SLEEPS */
    case LEAKS: while (!zero) kept = malloc(1 << 20); break; /* LEAKS */
    case OVERFLOWS: b->vx = deep(0); break;
    case CLOCK: clock_gettime(CLOCK_REALTIME, &now), b->vx += now.tv_nsec / 1000 % 1000; break; /* CLOCK */
    case RANDOM: b->vx += getentropy(&drawn, 1) + drawn; break; /* RANDOM */
    case STATIC_TIMER: b->vx *= (game.dash_timer[b->number] += 0.25f); break;
    case POINTED_TIMER: b->vx *= --b->gun->heat % 7; break;
    case LISTED_TIMER: b->vx *= --w->spares[b->number + 9].heat % 7; break;
    case RAND: b->vx *= rand() % 5; break;
    case GROWS: b->vx += (size_t)(kept = malloc(20000)) % 1021; break;
    case READS_FILES: b->vx = files(); break;
    case COUNTS: b->vx = sim_keep("near", 5) + 10 * sim_is_server(), sim_count("steps", 2), sim_gauge("level", 7); break;
    case SHOOTS: sim_add_row(b, "shots", (SimValue[]){{"x", b->x + 4}, {"vx", 9}}, 2); break;
    }
}

static void step(SimWorld *w, double dt) {
    w->steps += w->fault == SHOOTS;
    for (int i = 0; i < w->count; i++) {
        if (w->bodies[i]) w->bodies[i]->x += w->bodies[i]->vx * (float)dt;
    }
}

const SimGame sim_game = {
    .open = open_world, .create_body = create_body, .remove_body = remove_body, .read_pose = read_pose,
    .write_pose = write_pose, .apply_intent = apply_intent,
#ifdef NO_STEP
    .update = step,
#else
    .step = step,
#endif
};
