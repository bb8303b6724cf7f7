// What libvoidstar.c and the run agree on. It is read as C and as C++.
#pragma once

// The folder that a backend mounts beside the library, and the files in it.
#define VOIDSTAR_FOLDER "/usr/lib/libvoidstar.d"
// Frames: a NUL, three fields, and the record. The fields are CLOCK_MONOTONIC in nanoseconds, the
// stream, and the record's length. No record holds a NUL, so a frame that was cut shows.
#define VOIDSTAR_RECORDS "records"
// One field: the stream of a process that lacks the variable.
#define VOIDSTAR_DEFAULT_STREAM "stream"
#define VOIDSTAR_STREAM_VARIABLE "ASSERTCAT_STREAM"
// Goes to the standard error of a process that cannot append a frame.
#define VOIDSTAR_LOST_RECORD "assertcat: a record of the SDK could not be logged"

// A field is this many lower-case hex digits.
enum { kVoidstarFieldBytes = 16, kVoidstarHeaderBytes = 1 + 3 * kVoidstarFieldBytes };
