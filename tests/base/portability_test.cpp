#include <fcntl.h>
#include <pthread.h>
#include <rapidcheck.h>
#include <sys/socket.h>

#include <bit>
#include <cmath>
#include <latch>

#include "base/deep_thread.h"
#include "base/double_chars.h"
#include "base/parallel.h"
#include "base/quantity.h"
#include "base/streams.h"
#include "support/check.h"

namespace crosscheck {
namespace {

bool reads_as_from_chars(std::string_view text, std::chars_format format) {
  double ours = 7;
  double theirs = 7;
  const char* const last = text.data() + text.size();
  const std::from_chars_result read = double_from_c_library(text.data(), last, ours, format);
  const std::from_chars_result wanted = std::from_chars(text.data(), last, theirs, format);
  const bool is_same_number = std::isnan(theirs)
                                  ? std::isnan(ours)
                                  : std::bit_cast<std::uint64_t>(ours) == std::bit_cast<std::uint64_t>(theirs);
  return read == wanted && is_same_number;
}

std::size_t own_stack_bytes() {
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

}  // namespace

TEST_CASE("the C library is made to read a double as from_chars does") {
  for (const char* text : {"",          "-",       ".",      "+1",    " 1",    "--1",    "-0",
                           "1.",        ".5e",     "0x10",   "1.5Gi", "1e999", "1e-999", "5e-324",
                           "-Infinity", "infinit", "nan(a)", "nan(",  "name",  "1,5",    "9007199254740993"}) {
    CAPTURE(text);
    CHECK(reads_as_from_chars(text, std::chars_format::general));
  }
  for (const char* text : {"", "p1", "1p-2", ".8p1", "A.bP+3", "0x1p1", "1p99999", "-fp0", "1p", "inf", "g"}) {
    CAPTURE(text);
    CHECK(reads_as_from_chars(text, std::chars_format::hex));
  }
  CHECK(rc::check([] {
    const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("00112599..eE-+x n")));
    RC_ASSERT(reads_as_from_chars(text, std::chars_format::general));
  }));
}

TEST_CASE("a large quantity is the nearest double") {
  CHECK(Quantity::parse("100m")->to_double() == 0.1);
  CHECK(rc::check([](std::int64_t number) {
    RC_ASSERT(Quantity::parse(std::to_string(number))->to_double() == static_cast<double>(number));
  }));
}

TEST_CASE("parallel work has a deep stack where threads get a small one, as on macOS") {
  pthread_attr_t usual;
  pthread_attr_t small;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, std::size_t{512} << 10U);
  pthread_setattr_default_np(&small);
  const pthread_t caller = pthread_self();
  std::latch both(2);
  std::size_t bytes = 0;
  const auto measure = [&](std::size_t /*index*/) {
    both.arrive_and_wait();
    if (pthread_self() != caller) bytes = own_stack_bytes();
  };
  parallel_for(2, measure, 2);
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&small);
  pthread_attr_destroy(&usual);
  CHECK(bytes >= kDeepStackBytes);
}

TEST_CASE("no pipe or socket is left to a program that we start") {
  const StreamEnds pipe = open_pipe();
  const StreamEnds pair = open_socket_pair();
  const Descriptor socket(open_stream_socket(AF_INET));
  for (const Descriptor* stream : {&pipe.first, &pipe.second, &pair.first, &pair.second, &socket})
    CHECK(::fcntl(stream->get(), F_GETFD) == FD_CLOEXEC);
  CHECK((::fcntl(socket.get(), F_GETFL) & O_NONBLOCK) != 0);
}

}  // namespace crosscheck
