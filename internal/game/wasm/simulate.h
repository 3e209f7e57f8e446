/* simulate.h: a game's physics as a world for simulate, in C99 or C++. One source builds both ways:
 *
 *     clang --target=wasm32-wasi -mexec-model=reactor -Wl,--stack-first -O2 -g -o world.wasm world.c
 *     cc -O2 -ffp-contract=off -o world world.c -lm
 *
 * In one file, define SIMULATE_MAIN before including this, and fill in sim_game.
 * docs/guides/c-worlds.md tells the rest. */
#ifndef SIMULATE_H
#define SIMULATE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Define these two structs as you like. In WebAssembly, simulate can then name what is in them. */
typedef struct SimWorld SimWorld;
typedef struct SimBody SimBody;

/* Position, rotation quaternion, and linear and angular velocity per second. */
typedef struct {
    double x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz;
} SimPose;

/* One row of a collection. It is valid during the call that it is passed to. */
typedef struct {
    const char *collection;
    uint32_t count;
    const char *const *names;
    double *values;
} SimRecord;

/* What a room module may set. Bit b of ignores[a] is set when group a passes through group b. */
typedef struct {
    double gravity[3], sleep_speed;
    uint32_t ignores[32];
} SimSettings;

typedef struct {
    const char *field;
    double value;
} SimValue;

typedef struct {
    /* Optional: a JSON object, with the schema and tuning. SIM_JSON saves quoting it. */
    const char *description;

    /* Makes an empty world. The params are the scenario's, as JSON; see also sim_param. */
    SimWorld *(*open)(const char *params);
    /* Optional: frees a world, with the bodies that are still in it. */
    void (*close)(SimWorld *);
    /* Returns NULL for a row that needs no body. write_pose and write_state follow. */
    SimBody *(*create_body)(SimWorld *, const char *id, const SimRecord *);
    void (*remove_body)(SimWorld *, SimBody *);
    /* The pose starts at rest at the origin, so set only the channels that the game has. */
    void (*read_pose)(SimWorld *, SimBody *, SimPose *);
    void (*write_pose)(SimWorld *, SimBody *, const SimPose *);
    /* Advances the world by dt seconds. */
    void (*step)(SimWorld *, double dt);

    /* The rest are optional. */

    /* Steers a body. It is called for each simulated one, in creation order, before every step. */
    void (*apply_intent)(SimWorld *, SimBody *, const SimRecord *);
    /* Copy a collection's state fields, so that they survive a rebase. */
    void (*read_state)(SimWorld *, SimBody *, SimRecord *);
    void (*write_state)(SimWorld *, SimBody *, const SimRecord *);
    /* The body has become a proxy, which is put in place before every step. */
    void (*set_kinematic)(SimWorld *, SimBody *);
    /* The greatest distance at which a proxy can affect a body. In WebAssembly, bots leave out those beyond it. */
    double (*proxy_range)(SimWorld *);
    /* Runs once per tick, and is never replayed, so it must not move bodies. */
    void (*update)(SimWorld *, double dt);
    void (*configure)(SimWorld *, const SimSettings *);

    /* These are for a program only: in WebAssembly, each world has a memory of its own, which simulate saves. */

    /* Returns the whole world in one block from malloc, which simulate frees. */
    void *(*save)(SimWorld *, size_t *size);
    /* Goes back to a save of this world. Each body that there was then must be at its old address. */
    void (*restore)(SimWorld *, const void *saved, size_t size);
    /* The most worlds that the engine can hold in one process, or 0 for any number. */
    int max_worlds;
} SimGame;

extern const SimGame sim_game;

#define SIM_JSON(...) #__VA_ARGS__

/* Read and change a field. A name that the row lacks ends the run, since a mistyped intent would read 0 on both sides. */
double sim_get(const SimRecord *, const char *field);
void sim_set(SimRecord *, const char *field, double value);
/* Whether a row is of the collection with that name. */
int sim_is(const SimRecord *, const char *collection);

#ifdef __wasm__
#define SIM_IMPORT(name) __attribute__((import_module("simulate"), import_name(name)))
#else
#define SIM_IMPORT(name)
#endif

/* Call the following from within a hook, and on its thread. */

SIM_IMPORT("is_server") int sim_is_server(void);
/* A number in the scenario's params, or the fallback if there is none. */
SIM_IMPORT("param") double sim_param(const char *name, double fallback);
/* Counts one query at a named call site, and returns how many of its matches fit under the query cap. */
SIM_IMPORT("keep") int sim_keep(const char *site, int matched);
/* Add to a running total, and set a level, in the server's report. */
SIM_IMPORT("count") void sim_count(const char *name, double amount);
SIM_IMPORT("gauge") void sim_gauge(const char *name, double value);
/* During apply_intent or step, ask for a row of a spawnable collection to be made or removed after the step. `by` may be NULL. */
SIM_IMPORT("add_row") void sim_add_row(SimBody *by, const char *collection, const SimValue *values, int count);
SIM_IMPORT("remove_row") void sim_remove_row(SimBody *);
/* Ends the run as a world fault. It does not return. */
SIM_IMPORT("fail") void sim_fail(const char *message);

/* Nothing below is for a game to use. */
#ifdef SIMULATE_MAIN

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void sim__refuse(const char *format, const char *first, const char *second) {
    char message[400];
    snprintf(message, sizeof message, format, first, second);
    sim_fail(message);
    abort();
}

static uint32_t sim__field(const SimRecord *row, const char *field) {
    for (uint32_t i = 0; i < row->count; i++) {
        if (row->names[i][0] == field[0] && strcmp(row->names[i], field) == 0) return i;
    }
    sim__refuse("%.100s has no field \"%.100s\"; add it to the schema", row->collection, field);
    return 0;
}

double sim_get(const SimRecord *row, const char *field) { return row->values[sim__field(row, field)]; }
void sim_set(SimRecord *row, const char *field, double value) { row->values[sim__field(row, field)] = value; }
int sim_is(const SimRecord *row, const char *collection) { return strcmp(row->collection, collection) == 0; }

#ifdef __wasm__

/* A module exports each hook, and simulate keeps the rows, the slots and the saves. */

#define SIM__EXPORT(type, name) __attribute__((export_name("sim_" #name))) type sim__##name

SIM__EXPORT(const char *, describe)(void) { return sim_game.description ? sim_game.description : "{}"; }
SIM__EXPORT(void *, buffer)(size_t size) { return malloc(size); }
SIM__EXPORT(SimWorld *, open)(const char *params) { return sim_game.open(params); }
SIM__EXPORT(SimBody *, create_body)(SimWorld *w, const char *id, SimRecord *row) { return sim_game.create_body(w, id, row); }
SIM__EXPORT(void, remove_body)(SimWorld *w, SimBody *b) { sim_game.remove_body(w, b); }
SIM__EXPORT(void, read_pose)(SimWorld *w, SimBody *b, SimPose *pose) { sim_game.read_pose(w, b, pose); }
SIM__EXPORT(void, write_pose)(SimWorld *w, SimBody *b, SimPose *pose) { sim_game.write_pose(w, b, pose); }
SIM__EXPORT(void, step)(SimWorld *w, double dt) { sim_game.step(w, dt); }
SIM__EXPORT(void, apply_intent)(SimWorld *w, SimBody *b, SimRecord *row) { sim_game.apply_intent(w, b, row); }
SIM__EXPORT(void, read_state)(SimWorld *w, SimBody *b, SimRecord *row) { sim_game.read_state(w, b, row); }
SIM__EXPORT(void, write_state)(SimWorld *w, SimBody *b, SimRecord *row) { sim_game.write_state(w, b, row); }
SIM__EXPORT(void, set_kinematic)(SimWorld *w, SimBody *b) { sim_game.set_kinematic(w, b); }
SIM__EXPORT(double, proxy_range)(SimWorld *w) { return sim_game.proxy_range(w); }
SIM__EXPORT(void, update)(SimWorld *w, double dt) { sim_game.update(w, dt); }
SIM__EXPORT(void, configure)(SimWorld *w, SimSettings *settings) { sim_game.configure(w, settings); }

SIM__EXPORT(const char *, lacks)(void) {
    char *names = (char *)calloc(400, 1);
#define SIM__LACKS(hook) strcat(names, sim_game.hook ? "" : " sim_" #hook)
    SIM__LACKS(open), SIM__LACKS(create_body), SIM__LACKS(remove_body), SIM__LACKS(read_pose), SIM__LACKS(write_pose);
    SIM__LACKS(step), SIM__LACKS(apply_intent), SIM__LACKS(read_state), SIM__LACKS(write_state);
    SIM__LACKS(set_kinematic), SIM__LACKS(proxy_range), SIM__LACKS(update), SIM__LACKS(configure);
    return names;
}

#else

/* A program speaks the frame protocol (docs/reference/frame-protocol.md). It assumes a little-endian machine. */

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

enum { SIM__CHANNELS = 13, SIM__FIELDS = 64, SIM__COLLECTIONS = 64 };

typedef struct {
    unsigned char *bytes;
    size_t size, capacity;
} Sim__Buffer;

typedef struct {
    char *name, *names[SIM__FIELDS];
    uint32_t width, count, entries[SIM__FIELDS];
} Sim__Collection;

/* A slot owns no memory, so that a save can copy it. */
typedef struct {
    SimBody *body;
    Sim__Collection *collection;
    int proxy;
    double drift[3], from, span;
    /* The vector is a proxy's pin, or all there is of a row with no body. */
    double vector[SIM__CHANNELS + SIM__FIELDS], row[SIM__FIELDS], state[SIM__FIELDS];
} Sim__Slot;

typedef struct {
    Sim__Buffer slots, order;
    void *game;
    size_t size;
} Sim__Save;

typedef struct {
    SimWorld *game;
    uint32_t id, cap;
    unsigned char server, counted;
    /* The order lists the slots that have bodies. Removed and added are the last step's rows, as they will be sent. */
    Sim__Buffer slots, order, saves, removed, added;
    uint32_t additions;
} Sim__World;

static struct {
    FILE *out;
    Sim__Buffer request, reply, worlds;
    const unsigned char *at;
    char *params;
    Sim__Collection collections[SIM__COLLECTIONS];
    Sim__World *world;
} sim__host;

/* Makes room for more bytes at the end of a buffer, and returns where they go. */
static void *sim__extend(Sim__Buffer *buffer, size_t more) {
    if (buffer->size + more >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + more) + 64;
        buffer->bytes = (unsigned char *)realloc(buffer->bytes, buffer->capacity);
        if (!buffer->bytes) abort();
    }
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}

static void sim__append(Sim__Buffer *buffer, const void *bytes, size_t size) {
    if (size) memcpy(sim__extend(buffer, size), bytes, size);
}

static void sim__copy(Sim__Buffer *to, const Sim__Buffer *from) {
    to->size = 0;
    sim__append(to, from->bytes, from->size);
}

/* Returns an item of an array, which grows with zeroed items to hold it. */
static void *sim__item(Sim__Buffer *array, size_t index, size_t size) {
    while (array->size <= index * size) memset(sim__extend(array, size), 0, size);
    return array->bytes + index * size;
}

#define SIM__ITEM(type, array, index) ((type *)sim__item(&(array), index, sizeof(type)))

static void sim__get(void *into, size_t size) {
    memcpy(into, sim__host.at, size);
    sim__host.at += size;
}

static uint32_t sim__u32(void) {
    uint32_t value;
    sim__get(&value, sizeof value);
    return value;
}

static double sim__f64(void) {
    double value;
    sim__get(&value, sizeof value);
    return value;
}

static char *sim__text(void) {
    uint32_t length = sim__u32();
    char *text = (char *)calloc(length + 1, 1);
    if (!text) abort();
    sim__get(text, length);
    return text;
}

static void sim__append_u32(Sim__Buffer *buffer, size_t value) {
    uint32_t narrow = (uint32_t)value;
    sim__append(buffer, &narrow, 4);
}

static void sim__put(const void *bytes, size_t size) { sim__append(&sim__host.reply, bytes, size); }
static void sim__put_u32(size_t value) { sim__append_u32(&sim__host.reply, value); }

static void sim__put_text(const char *text) {
    sim__put_u32(strlen(text));
    sim__put(text, strlen(text));
}

static void sim__send(void) {
    uint32_t size = (uint32_t)sim__host.reply.size;
    fwrite("SIM1", 4, 1, sim__host.out);
    fwrite(&size, 4, 1, sim__host.out);
    fwrite(sim__host.reply.bytes, 1, size, sim__host.out);
    fflush(sim__host.out);
    sim__host.reply.size = 0;
}

/* Starts a message whose body will have so many bytes. */
static void sim__begin(unsigned char kind, size_t size) {
    if (sim__host.reply.size > 1 << 20) sim__send();
    sim__put(&kind, 1);
    sim__put_u32(size);
}

void sim_fail(const char *message) {
    sim__begin(131, 4 * 4 + strlen("crash") + strlen(message));
    sim__put_text("crash"), sim__put_text(message), sim__put_text(""), sim__put_text("");
    sim__send();
    exit(1);
}

int sim_is_server(void) { return sim__host.world->server; }

double sim_param(const char *name, double fallback) {
    size_t length = strlen(name);
    int depth = 0;
    for (const char *at = sim__host.params; *at; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"') continue;
        const char *key = ++at;
        while (*at != '"') at += *at == '\\' ? 2 : 1;
        if (depth != 1 || at[1] != ':' || (size_t)(at - key) != length || memcmp(key, name, length) != 0) continue;
        if (strncmp(at + 2, "null", 4) == 0) break;
        const char *number = at + 2 + (at[2] == '"');
        char *end;
        double value = strtod(number, &end);
        while (*end == ' ') end++;
        if (end == number || (at[2] == '"' && *end != '"')) sim__refuse("params.%.100s is not a number%s", name, "; write one");
        return value;
    }
    return fallback;
}

int sim_keep(const char *site, int matched) {
    Sim__World *w = sim__host.world;
    int dropped = w->cap && matched > (int)w->cap ? matched - (int)w->cap : 0;
    if (w->counted) {
        sim__begin(132, 6 * 4 + strlen(site));
        sim__put_u32(w->id), sim__put_text(site), sim__put_u32(1), sim__put_u32(dropped > 0), sim__put_u32(dropped), sim__put_u32(matched);
    }
    return matched - dropped;
}

static void sim__metric(unsigned char kind, const char *name, double value) {
    if (!sim__host.world->counted) return;
    sim__begin(kind, 4 + 4 + strlen(name) + 8);
    sim__put_u32(sim__host.world->id), sim__put_text(name), sim__put(&value, 8);
}

void sim_count(const char *name, double amount) { sim__metric(133, name, amount); }
void sim_gauge(const char *name, double value) { sim__metric(134, name, value); }

static Sim__Slot *sim__slot(uint32_t slot) { return SIM__ITEM(Sim__Slot, sim__host.world->slots, slot); }

static SimRecord sim__record(Sim__Collection *c, double *values) {
    SimRecord record = {c->name, c->count, (const char *const *)c->names, values};
    return record;
}

/* Returns a body's entry in the order. */
static uint32_t *sim__find(SimBody *body) {
    Sim__Buffer *order = &sim__host.world->order;
    for (size_t at = 0; at < order->size; at += 4) {
        if (sim__slot(*(uint32_t *)(order->bytes + at))->body == body) return (uint32_t *)(order->bytes + at);
    }
    sim_fail("that is not one of the world's bodies; pass what create_body returned");
    return NULL;
}

void sim_add_row(SimBody *by, const char *collection, const SimValue *values, int count) {
    Sim__Buffer *added = &sim__host.world->added;
    Sim__Collection *c = sim__host.collections;
    while (!c->name || strcmp(c->name, collection) != 0) {
        if (++c == sim__host.collections + SIM__COLLECTIONS) sim__refuse("the schema has no collection \"%.100s\"%s", collection, "");
    }
    SimRecord fields = sim__record(c, NULL);
    sim__host.world->additions++;
    sim__append_u32(added, by ? *sim__find(by) : 0xffffffff);
    sim__append_u32(added, c - sim__host.collections), sim__append_u32(added, count);
    for (int i = 0; i < count; i++) sim__append_u32(added, sim__field(&fields, values[i].field)), sim__append(added, &values[i].value, 8);
}

void sim_remove_row(SimBody *body) { sim__append_u32(&sim__host.world->removed, *sim__find(body)); }

static void sim__hello(void) {
    const SimGame *g = &sim_game;
    const char *lacking = !g->open ? "open" : !g->create_body ? "create_body" : !g->remove_body ? "remove_body"
        : !g->read_pose ? "read_pose" : !g->write_pose ? "write_pose" : !g->step ? "step"
        : g->save && !g->restore ? "restore" : NULL;
    if (lacking) sim__refuse("the game lacks sim_%s; fill in .%s of sim_game", lacking, lacking);
    sim__host.params = sim__text();

    /* Our keys go first in the game's object. */
    const char *rest = g->description ? g->description : "{}";
    char ours[64] = "";
    rest += strspn(rest, " \t\r\n");
    if (*rest == '{') {
        int length = snprintf(ours, sizeof ours, "{%s%s", g->save ? "\"saves\":true," : "", g->configure ? "\"configures\":true," : "");
        if (g->max_worlds) length += snprintf(ours + length, sizeof ours - length, "\"maxWorlds\":%d,", g->max_worlds);
        rest += 1 + strspn(rest + 1, " \t\r\n");
        if (*rest == '}' && length > 1) ours[length - 1] = 0;
    }
    sim__begin(129, 4 + strlen(ours) + strlen(rest));
    sim__put_u32(strlen(ours) + strlen(rest)), sim__put(ours, strlen(ours)), sim__put(rest, strlen(rest));
}

static void sim__schema(void) {
    for (Sim__Collection *c = sim__host.collections, *end = c + sim__u32(); c < end; c++) {
        c->name = sim__text(), c->width = sim__u32(), c->count = sim__u32();
        for (uint32_t i = 0; i < c->count; i++) c->names[i] = sim__text(), c->entries[i] = sim__u32();
    }
}

/* Copies the state fields from a vector to a slot, or back. */
static void sim__move_state(Sim__Slot *s, double *vector, int to_vector) {
    Sim__Collection *c = s->collection;
    for (uint32_t i = 0; c->width > SIM__CHANNELS && i < c->count; i++) {
        if (c->entries[i] < SIM__CHANNELS || c->entries[i] >= c->width) continue;
        if (to_vector) vector[c->entries[i]] = s->state[i];
        else s->state[i] = vector[c->entries[i]];
    }
}

/* Writes a vector to a slot, so many steps along a proxy's drift. */
static void sim__write(Sim__Slot *s, double *vector, double steps) {
    SimPose pose;
    sim__move_state(s, vector, 0);
    if (!s->body) {
        memmove(s->vector, vector, sizeof pose);
        return;
    }
    memcpy(&pose, vector, sizeof pose);
    if (steps > 0) pose.x += s->drift[0] * steps, pose.y += s->drift[1] * steps, pose.z += s->drift[2] * steps;
    sim_game.write_pose(sim__host.world->game, s->body, &pose);
    if (sim_game.write_state && s->collection->width > SIM__CHANNELS) {
        SimRecord state = sim__record(s->collection, s->state);
        sim_game.write_state(sim__host.world->game, s->body, &state);
    }
}

static void sim__take_vector(Sim__Slot *s) {
    double vector[SIM__CHANNELS + SIM__FIELDS];
    sim__get(vector, 8 * s->collection->width);
    sim__write(s, vector, 0);
}

static void sim__create(Sim__World *w) {
    uint32_t slot = sim__u32();
    Sim__Slot *s = sim__slot(slot);
    s->collection = &sim__host.collections[sim__u32()], s->proxy = 0;
    char *id = sim__text();
    sim__get(s->row, 8 * s->collection->count);
    memcpy(s->state, s->row, sizeof s->row);
    SimRecord row = sim__record(s->collection, s->row);
    if ((s->body = sim_game.create_body(w->game, id, &row)) != NULL) sim__append_u32(&w->order, slot);
    free(id);
    sim__take_vector(s);
}

static void sim__remove(Sim__World *w, Sim__Slot *s) {
    if (!s->body) return;
    unsigned char *entry = (unsigned char *)sim__find(s->body);
    w->order.size -= 4;
    memmove(entry, entry + 4, w->order.bytes + w->order.size - entry);
    sim_game.remove_body(w->game, s->body);
    s->body = NULL;
}

static void sim__pin(Sim__World *w, Sim__Slot *s) {
    sim__get(s->vector, 8 * s->collection->width), sim__get(s->drift, sizeof s->drift);
    s->from = sim__f64(), s->span = sim__f64();
    sim__move_state(s, s->vector, 0);
    if (!s->proxy && s->body && sim_game.set_kinematic) sim_game.set_kinematic(w->game, s->body);
    s->proxy = 1;
}

static void sim__step(Sim__World *w) {
    double step = sim__f64(), dt = sim__f64();
    w->removed.size = w->added.size = w->additions = 0;
    for (size_t at = 0; at < w->order.size; at += 4) {
        Sim__Slot *s = sim__slot(*(uint32_t *)(w->order.bytes + at));
        if (s->proxy) {
            sim__write(s, s->vector, step - s->from < s->span ? step - s->from : s->span);
        } else if (sim_game.apply_intent) {
            SimRecord row = sim__record(s->collection, s->row);
            sim_game.apply_intent(w->game, s->body, &row);
        }
    }
    sim_game.step(w->game, dt);
}

static void sim__read(Sim__World *w, Sim__Slot *s) {
    double vector[SIM__CHANNELS + SIM__FIELDS];
    SimPose pose = {0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0};
    SimRecord state = sim__record(s->collection, s->state);
    if (s->body) sim_game.read_pose(w->game, s->body, &pose);
    if (s->body && sim_game.read_state && s->collection->width > SIM__CHANNELS) sim_game.read_state(w->game, s->body, &state);
    memcpy(vector, s->body ? (void *)&pose : (void *)s->vector, sizeof pose);
    sim__move_state(s, vector, 1);
    sim__begin(130, 8 * s->collection->width);
    sim__put(vector, 8 * s->collection->width);
}

static void sim__save(Sim__World *w, Sim__Save *save) {
    sim__copy(&save->slots, &w->slots), sim__copy(&save->order, &w->order);
    free(save->game);
    save->game = sim_game.save(w->game, &save->size);
    double size = (double)(save->size + save->slots.size + save->order.size);
    sim__begin(137, 8);
    sim__put(&size, 8);
}

static void sim__restore(Sim__World *w, Sim__Save *save) {
    sim__copy(&w->slots, &save->slots), sim__copy(&w->order, &save->order);
    sim_game.restore(w->game, save->game, save->size);
}

static void sim__close(Sim__World *w) {
    if (sim_game.close) sim_game.close(w->game);
    for (size_t at = 0; at < w->saves.size; at += sizeof(Sim__Save)) {
        Sim__Save *save = (Sim__Save *)(w->saves.bytes + at);
        free(save->slots.bytes), free(save->order.bytes), free(save->game);
    }
    free(w->slots.bytes), free(w->order.bytes), free(w->saves.bytes), free(w->removed.bytes), free(w->added.bytes);
    memset(w, 0, sizeof *w);
}

/* Acts on a message that starts with a world. */
static void sim__serve(int kind) {
    uint32_t id = sim__u32(), number;
    Sim__World *w = sim__host.world = SIM__ITEM(Sim__World, sim__host.worlds, id);
    Sim__Slot *s;
    SimSettings settings;
    switch (kind) {
    case 3: /* Open */
        w->id = id, w->cap = sim__u32(), sim__get(&w->server, 1), sim__get(&w->counted, 1);
        w->game = sim_game.open(sim__host.params);
        break;
    case 4: sim__close(w); break;
    case 5: sim__create(w); break;
    case 6: sim__remove(w, sim__slot(sim__u32())); break;
    case 7: /* SetRow */
        s = sim__slot(sim__u32());
        sim__get(s->row, 8 * s->collection->count);
        break;
    case 8: sim__take_vector(sim__slot(sim__u32())); break;
    case 9: sim__pin(w, sim__slot(sim__u32())); break;
    case 10:
        sim__get(&settings, sizeof settings);
        if (sim_game.configure) sim_game.configure(w->game, &settings);
        break;
    case 11:
        if (sim_game.update) sim_game.update(w->game, sim__f64());
        break;
    case 12: sim__step(w); break;
    case 13: sim__read(w, sim__slot(sim__u32())); break;
    case 15: /* ReadSpawns */
        sim__begin(136, 4 + w->removed.size + 4 + w->added.size);
        sim__put_u32(w->removed.size / 4), sim__put(w->removed.bytes, w->removed.size);
        sim__put_u32(w->additions), sim__put(w->added.bytes, w->added.size);
        break;
    case 16: number = sim__u32(), sim__save(w, SIM__ITEM(Sim__Save, w->saves, number)); break;
    case 17: number = sim__u32(), sim__restore(w, SIM__ITEM(Sim__Save, w->saves, number)); break;
    }
}

/* Keeps standard output for the frames, and sends the game's printf to standard error. */
static FILE *sim__take_output(void) {
#ifdef _WIN32
    int frames = _dup(1);
    _setmode(0, _O_BINARY), _setmode(frames, _O_BINARY), _dup2(2, 1);
    return _fdopen(frames, "wb");
#else
#if defined(__STRICT_ANSI__) && !defined(__cplusplus)
    extern FILE *fdopen(int, const char *);
#endif
    int frames = dup(1);
    dup2(2, 1);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    return fdopen(frames, "wb");
#endif
}

static int sim__main(void) {
    char magic[4];
    uint32_t size;
    sim__host.out = sim__take_output();
    while (fread(magic, 4, 1, stdin) == 1 && fread(&size, 4, 1, stdin) == 1) {
        if (memcmp(magic, "SIM1", 4) != 0) {
            fputs("this is a world for simulate, and speaks version 1 of its frame protocol\n", stderr);
            return 1;
        }
        sim__host.request.size = 0;
        if (fread(sim__extend(&sim__host.request, size), 1, size, stdin) != size) break;
        for (const unsigned char *next = sim__host.request.bytes, *end = next + size; next < end;) {
            int kind = *next;
            sim__host.at = next + 1;
            uint32_t length = sim__u32();
            next = sim__host.at + length;
            if (kind == 1) sim__hello();
            else if (kind == 2) sim__schema();
            else if (kind <= 17 && kind != 14) sim__serve(kind);
        }
        sim__begin(128, 0); /* Done */
        sim__send();
    }
    return 0;
}

#endif /* a program */
#endif /* SIMULATE_MAIN */

#ifdef __cplusplus
}
#endif

#if defined(SIMULATE_MAIN) && !defined(__wasm__)
int main(void) { return sim__main(); }
#endif

#endif
