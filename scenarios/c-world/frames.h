/* The bytes of the frame protocol (docs/reference/frame-protocol.md), on standard input
 * and output. It assumes a little-endian machine. */
#ifndef FRAMES_H
#define FRAMES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

enum { HELLO = 1, SCHEMA, OPEN, CLOSE, CREATE, REMOVE, SET_ROW, WRITE, PIN, CONFIGURE, UPDATE, STEP, READ };
enum { DONE = 128, DESCRIPTION, VECTOR, FAULT };

typedef struct {
    unsigned char *bytes;
    size_t size, capacity;
} Buffer;

static Buffer request, reply;
static size_t read_at, message_end;

/* Makes room for more bytes at the end of a buffer, and returns where they go. */
static void *extend(Buffer *buffer, size_t more) {
    if (buffer->size + more >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + more) + 64;
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);
        if (!buffer->bytes) abort();
    }
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}

static void open_pipes(void) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
}

/* Reads a whole frame. It returns 0 when simulate has closed the pipe. */
static int receive(void) {
    char magic[4];
    uint32_t size;
    if (fread(magic, 4, 1, stdin) != 1 || fread(&size, 4, 1, stdin) != 1) return 0;
    if (memcmp(magic, "SIM1", 4) != 0) {
        fputs("this world speaks version 1 of the frame protocol\n", stderr);
        exit(1);
    }
    request.size = message_end = 0;
    return fread(extend(&request, size), 1, size, stdin) == size;
}

static void get(void *into, size_t size) {
    memcpy(into, request.bytes + read_at, size);
    read_at += size;
}

static uint32_t get_u32(void) {
    uint32_t value;
    get(&value, sizeof value);
    return value;
}

static double get_f64(void) {
    double value;
    get(&value, sizeof value);
    return value;
}

/* Reads a text, and says whether it is the given one. */
static int get_text_is(const char *want) {
    uint32_t length = get_u32();
    read_at += length;
    return length == strlen(want) && memcmp(request.bytes + read_at - length, want, length) == 0;
}

/* Moves to the next message and returns its kind, or 0 at the end of the frame. */
static int next_message(void) {
    if (message_end == request.size) return 0;
    int kind = request.bytes[message_end];
    read_at = message_end + 1;
    uint32_t size = get_u32();
    message_end = read_at + size;
    return kind;
}

static void put(const void *bytes, size_t size) { memcpy(extend(&reply, size), bytes, size); }

static void put_u32(size_t value) { put(&(uint32_t){(uint32_t)value}, 4); }

static void put_text(const char *text) {
    put_u32(strlen(text));
    put(text, strlen(text));
}

/* Starts a message whose body will have so many bytes. */
static void begin_message(unsigned char kind, size_t size) {
    put(&kind, 1);
    put_u32(size);
}

static void send_reply(void) {
    fwrite("SIM1", 4, 1, stdout);
    fwrite(&(uint32_t){(uint32_t)reply.size}, 4, 1, stdout);
    fwrite(reply.bytes, 1, reply.size, stdout);
    fflush(stdout);
    reply.size = 0;
}

/* Ends the run as a world fault. */
static void fail(const char *message) {
    reply.size = 0;
    begin_message(FAULT, 4 * 4 + strlen("crash") + strlen(message));
    put_text("crash");
    put_text(message);
    put_text(""); /* location */
    put_text(""); /* stack */
    send_reply();
    exit(1);
}

#endif
