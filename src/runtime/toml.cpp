// The program's own copy of toml++, so that the linker can leave the shared library out.

#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
