#include "kcl/program/parse_cache.h"

#include <memory>
#include <mutex>

#include "base/files.h"
#include "base/saved_files.h"
#include "kcl/syntax/parser.h"

namespace crosscheck::kcl {

std::shared_ptr<const ast::Module> ParseCache::parse(FileId file, Version version) {
  std::unique_lock table_lock(mutex_);
  Slot<ast::Module>& slot = modules_[{file, version}];
  table_lock.unlock();

  const std::lock_guard lock(slot.mutex);
  if (!slot.value) slot.value = std::make_shared<ast::Module>(parse_module(file, sources_.text(file), version));
  return slot.value;
}

const Outline& ParseCache::outline(const std::filesystem::path& path) {
  std::unique_lock table_lock(mutex_);
  Slot<Outline>& slot = outlines_[path.native()];
  table_lock.unlock();

  const std::lock_guard lock(slot.mutex);
  if (!slot.value) slot.value = std::make_shared<Outline>(outline_of(read_text_file(path)));
  return *slot.value;
}

}  // namespace crosscheck::kcl
