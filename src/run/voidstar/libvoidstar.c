// The library that the SDKs load in a local run; voidstar.h says what it promises. It is linked
// against nothing, so that one file serves glibc and musl of any age.
#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol.h"

#define EXPORT __attribute__((visibility("default")))
#define FROM_ANY_LIBC __attribute__((weak, visibility("default")))

typedef void (*Handler)(void);
FROM_ANY_LIBC char* getenv(const char*);
FROM_ANY_LIBC int __register_atfork(Handler, Handler, Handler, void*);  // glibc
FROM_ANY_LIBC int pthread_atfork(Handler, Handler, Handler);            // musl

enum { kClockMonotonic = 1, kSeekCurrent = 1, kStandardError = 2 };

static long system_call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
  register long r10 __asm__("r10") = d;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                   x2 __asm__("x2") = c, x3 __asm__("x3") = d;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#endif
}

static long open_file(const char* path, long flags) {
  return system_call(__NR_openat, AT_FDCWD, (long)path, flags | O_CLOEXEC | O_NOFOLLOW, 0666);
}

static void close_file(long file) { system_call(__NR_close, file, 0, 0, 0); }

// Ends the text with a NUL, and gives its length.
static long read_file(const char* path, char* text, long capacity) {
  const long file = open_file(path, O_RDONLY);
  long size = system_call(__NR_read, file, (long)text, capacity - 1, 0);
  close_file(file);
  if (size < 0) size = 0;
  text[size] = 0;
  return size;
}

static const char* after_prefix(const char* text, const char* prefix) {
  while (*prefix != 0 && *text == *prefix) ++text, ++prefix;
  return *prefix == 0 ? text : NULL;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static void write_field(char* to, uint64_t value) {
  for (int i = kVoidstarFieldBytes; i-- > 0; value >>= 4) to[i] = "0123456789abcdef"[value & 15];
}

static uint64_t read_field(const char* text) {
  uint64_t value = 0;
  for (; *text != 0; ++text)
    value = value << 4 | (is_digit(*text) ? *text - '0' : *text - 'a' + 10);
  return value;
}

// SplitMix64.
static const uint64_t kStep = 0x9e3779b97f4a7c15;

static uint64_t scrambled(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static uint64_t derived(uint64_t key, uint64_t salt) {
  return scrambled(scrambled(key + kStep) ^ salt);
}

static uint64_t stream;  // of the start of a command or service that this process belongs to
static uint64_t key;     // of this process within it
static uint64_t draws;
static uint64_t forks;
static long owner;  // the process that `key` was made for

// The command line tells siblings apart, whichever of them gets here first. Folders, temporary
// names and long numbers are left out, as they differ from run to run.
static uint64_t with_command_line(uint64_t hash) {
  static char line[4096];
  const char* const end = line + read_file("/proc/self/cmdline", line, sizeof line);
  for (const char* next = line; next < end; ++next) {
    const char* word = next;
    for (; *next != 0; ++next) {
      if (*next == '/') word = next + 1;
    }
    if (after_prefix(word, "tmp") != NULL) continue;
    while (word <= next) {
      int digits = 0;
      while (is_digit(word[digits])) ++digits;
      if (digits > 2) word += digits;
      hash = derived(hash, (unsigned char)*word++);
    }
  }
  return hash;
}

// Processes that come to the same `shared` key each append a byte to its file, and the offset
// gives each a number of its own.
static void claim_key(uint64_t shared) {
  static char path[] = VOIDSTAR_FOLDER "/0123456789abcdef";
  write_field(path + sizeof VOIDSTAR_FOLDER, shared);
  owner = system_call(__NR_getpid, 0, 0, 0, 0);
  const long file = open_file(path, O_WRONLY | O_APPEND | O_CREAT);
  system_call(__NR_fchmod, file, 0666, 0, 0);
  const bool is_counted = system_call(__NR_write, file, (long)".", 1, 0) == 1;
  key = derived(shared, is_counted ? system_call(__NR_lseek, file, 0, kSeekCurrent, 0) : -owner);
  close_file(file);
}

static void before_fork(void) { __atomic_add_fetch(&forks, 1, __ATOMIC_RELAXED); }

static void in_forked_child(void) {
  key = derived(key, forks);
  draws = forks = 0;
  owner = system_call(__NR_getpid, 0, 0, 0, 0);
}

// The log stays open, so that it outlasts a chroot or a shortage of descriptors. A daemon may close
// it and reuse its number, so it is checked before each write.
static long log_file = -1;
static uint64_t log_identity;

static uint64_t identity_of(long file) {
  uint64_t status[32];  // struct stat begins with the device and the inode
  return system_call(__NR_fstat, file, (long)status, 0, 0) < 0 ? 0 : derived(status[0], status[1]);
}

static long open_log(void) {
  long file = __atomic_load_n(&log_file, __ATOMIC_ACQUIRE);
  if (file >= 0 && identity_of(file) == log_identity) return file;
  file = open_file(VOIDSTAR_FOLDER "/" VOIDSTAR_RECORDS, O_WRONLY | O_APPEND);
  log_identity = identity_of(file);
  __atomic_store_n(&log_file, file, __ATOMIC_RELEASE);
  return file;
}

// Only a static glibc program loads a library and shows it no getenv, and glibc passes these.
__attribute__((constructor)) static void on_load(int count, char** arguments, char** environment) {
  (void)count, (void)arguments;
  const char* value = getenv != NULL ? getenv(VOIDSTAR_STREAM_VARIABLE) : NULL;
  for (; getenv == NULL && value == NULL && environment != NULL && *environment != NULL;
       ++environment) {
    value = after_prefix(*environment, VOIDSTAR_STREAM_VARIABLE "=");
  }
  char fallback[kVoidstarFieldBytes + 1];
  if (value == NULL)
    read_file(VOIDSTAR_FOLDER "/" VOIDSTAR_DEFAULT_STREAM, fallback, sizeof fallback);
  stream = read_field(value != NULL ? value : fallback);
  claim_key(with_command_line(stream));
  open_log();
  if (__register_atfork != NULL) {
    __register_atfork(before_fork, NULL, in_forked_child, NULL);
  } else if (pthread_atfork != NULL) {
    pthread_atfork(before_fork, NULL, in_forked_child);
  }
}

EXPORT uint64_t fuzz_get_random(void) {
  // After a fork that ran no handlers.
  if (system_call(__NR_getpid, 0, 0, 0, 0) != owner) claim_key(key);
  return scrambled(key + kStep * __atomic_add_fetch(&draws, 1, __ATOMIC_RELAXED));
}

EXPORT void fuzz_json_data(const char* record, size_t capacity) {
  size_t length = 0;
  while (length < capacity && record[length] != 0) ++length;
  int64_t time[2];
  system_call(__NR_clock_gettime, kClockMonotonic, (long)time, 0, 0);
  char header[kVoidstarHeaderBytes];
  header[0] = 0;
  write_field(header + 1, time[0] * 1000000000 + time[1]);
  write_field(header + 1 + kVoidstarFieldBytes, stream);
  write_field(header + 1 + 2 * kVoidstarFieldBytes, length);
  const size_t parts[] = {(size_t)header, sizeof header, (size_t)record, length};
  if (system_call(__NR_writev, open_log(), (long)parts, 2, 0) > 0) return;
  static const char kLost[] = VOIDSTAR_LOST_RECORD "\n";
  system_call(__NR_write, kStandardError, (long)kLost, sizeof kLost - 1, 0);
}

EXPORT void fuzz_flush(void) {}

// Coverage is not used. These answers tell instrumented code to stop reporting it.
EXPORT size_t init_coverage_module(size_t edges, const char* symbols) {
  (void)edges, (void)symbols;
  return 0;
}

EXPORT bool notify_coverage(size_t edge) {
  (void)edge;
  return false;
}

EXPORT void __sanitizer_cov_trace_pc_guard_init(void) {}
EXPORT void __sanitizer_cov_trace_pc_guard(void) {}
EXPORT void __sanitizer_cov_trace_pc_guard_internal(void) {}
