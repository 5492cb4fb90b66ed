// The console's frames. pqlab_agent/frames.py is the other end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Enough for an ML-KEM-1024 secret key and ciphertext in hex.
enum { FRAME_BYTES = 9984 };

// Holds the request. Once that has been read, its handler may use the room.
extern char frame_buffer[FRAME_BYTES];

// Waits for a frame and gives its payload, or NULL if it was damaged.
const char *frame_receive(void);

// Frames are sent as they are written, so they have no limit and need no buffer.
void frame_begin(void);
void frame_put(const char *text);
void frame_end(void);
