#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace crosscheck {

/// What the revisions of a repository that is being edited hand on to each other: syntax trees, compiled programs and
/// schemas. Their `Sources` must be peers. Safe to share between threads.
class Carryover {
 public:
  /// While it lives, `carried` keeps results here, on its thread and on those that `parallel_for` starts from there.
  /// A file with the same name and text then has the same `FileId` in every revision.
  class Use {
   public:
    explicit Use(Carryover* carryover);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    Carryover* outer_;
  };

  /// A slot holds the results of one version only, so that what an edit made useless is freed.
  struct Key {
    std::string slot;
    std::string version;
    std::string item;
  };

  /// That of this thread, or null.
  static Carryover* current();

  std::shared_ptr<const void> find(const Key& key) const;
  /// Returns what is kept, which is another thread's if that came first.
  std::shared_ptr<const void> keep(const Key& key, std::shared_ptr<const void> result);

 private:
  struct Slot {
    std::string version;
    std::map<std::string, std::shared_ptr<const void>> items;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

/// `make()`, or what it gave in an earlier revision. It must read no file and depend on nothing but `key_of()`, whose
/// slot starts with a word that stands for `T`. With no `Carryover` in use, no key is made.
template <typename T, typename KeyOf, typename Make>
std::shared_ptr<const T> carried(const KeyOf& key_of, const Make& make) {
  Carryover* carryover = Carryover::current();
  if (carryover == nullptr) return std::make_shared<const T>(make());
  const Carryover::Key key = key_of();
  std::shared_ptr<const void> result = carryover->find(key);
  if (!result) result = carryover->keep(key, std::make_shared<const T>(make()));
  return std::static_pointer_cast<const T>(result);
}

}  // namespace crosscheck
