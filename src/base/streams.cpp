#include "base/streams.h"

#include <fcntl.h>
#include <sys/socket.h>

namespace crosscheck {

void stop_blocking(int stream) {
  if (stream >= 0) ::fcntl(stream, F_SETFL, ::fcntl(stream, F_GETFL) | O_NONBLOCK);
}

#ifndef __APPLE__

StreamEnds open_pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) return {Descriptor(), Descriptor()};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

StreamEnds open_socket_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return {Descriptor(), Descriptor()};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

int open_stream_socket(int family) { return ::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0); }

int accept_connection(int listener) { return ::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC); }

#else

namespace {

// macOS takes a second call. A program started between the two still gets nothing: see subprocess.cpp.
int closed_on_exec(int number) {
  if (number >= 0) ::fcntl(number, F_SETFD, FD_CLOEXEC);
  return number;
}

int never_blocking(int stream) {
  stop_blocking(stream);
  return stream;
}

}  // namespace

StreamEnds open_pipe() {
  int ends[2];
  if (::pipe(ends) != 0) return {Descriptor(), Descriptor()};
  return {Descriptor(closed_on_exec(ends[0])), Descriptor(closed_on_exec(ends[1]))};
}

StreamEnds open_socket_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return {Descriptor(), Descriptor()};
  return {Descriptor(closed_on_exec(ends[0])), Descriptor(closed_on_exec(ends[1]))};
}

int open_stream_socket(int family) { return never_blocking(closed_on_exec(::socket(family, SOCK_STREAM, 0))); }

int accept_connection(int listener) { return never_blocking(closed_on_exec(::accept(listener, nullptr, nullptr))); }

#endif

}  // namespace crosscheck
