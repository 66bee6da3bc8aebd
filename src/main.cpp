#include "cli/run.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // glibc grows a thread's heap a page at a time, and each step stalls the other threads. Untouched pages cost nothing.
  mallopt(M_TOP_PAD, 32 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  // Small blocks that wait unmerged are all merged at the next large request, long after they left the cache.
  mallopt(M_MXFAST, 0);
#endif
  return crosscheck::cli::run({argv + 1, argv + argc});
}
