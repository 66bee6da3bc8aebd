#include <array>

#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// Every release declares it, and none can find it when it is called.
Value union_all(Call& /*call*/) { fail("collection.union_all() fails in the official engine; merge with `|` instead"); }

constexpr auto kCollectionModule = std::to_array<LibraryEntry>({
    {{"union_all", union_all}, "(num: [any]) -> any"},
});

}  // namespace

Table collection_module() { return kCollectionModule; }

}  // namespace crosscheck::kcl::stdlib
