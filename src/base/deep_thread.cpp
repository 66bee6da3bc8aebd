#include "base/deep_thread.h"

#include <system_error>
#include <utility>

namespace crosscheck {

DeepThread::DeepThread(std::function<void()> work) : work_(std::move(work)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t usual = 0;
  pthread_attr_getstacksize(&attributes, &usual);
  if (usual < kDeepStackBytes) pthread_attr_setstacksize(&attributes, kDeepStackBytes);
  const auto run = [](void* self) -> void* {
    static_cast<DeepThread*>(self)->work_();
    return nullptr;
  };
  const int error = pthread_create(&thread_, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

DeepThread::~DeepThread() { pthread_join(thread_, nullptr); }

}  // namespace crosscheck
