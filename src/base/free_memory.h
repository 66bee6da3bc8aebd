#pragma once

namespace crosscheck {

/// Gives the heap's free pages back to the system, where the allocator would keep them. A large block cannot reuse
/// them, so call this before making one.
void release_free_memory();

}  // namespace crosscheck
