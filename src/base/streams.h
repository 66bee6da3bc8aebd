#pragma once

// Pipes and sockets that no program which we start inherits. A failure sets `errno`.

#include "base/descriptor.h"

namespace crosscheck {

/// Of a pipe, the first is the end to read. Both are closed if they could not be had.
struct StreamEnds {
  Descriptor first;
  Descriptor second;
};

StreamEnds open_pipe();
StreamEnds open_socket_pair();

/// These two give a socket that never blocks, for the caller to close, or -1.
int open_stream_socket(int family);
int accept_connection(int listener);

void stop_blocking(int stream);

}  // namespace crosscheck
