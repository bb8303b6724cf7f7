#include "support/thread.h"

#include <fmt/core.h>

namespace assertcat {

Error cannot_start_thread(std::error_code cause) {
  return Error(fmt::format("cannot start a thread: {}; allow more processes or memory, or lower -j",
                           cause.message()));
}

Thread::Thread(size_t stack_bytes, std::function<void()> work) : work_(std::move(work)) {
  const auto start = [](void* self) -> void* {
    static_cast<Thread*>(self)->work_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const int error = pthread_create(&handle_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw cannot_start_thread({error, std::generic_category()});
}

}  // namespace assertcat
