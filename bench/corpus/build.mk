# GoogleTest's library, as Debian ships its source.
ROOT = /usr/src/googletest/googletest
PARTS = gtest gtest-death-test gtest-port gtest-printers gtest-typed-test gtest-filepath gtest-matchers gtest-test-part
all: $(PARTS:=.o)
%.o: $(ROOT)/src/%.cc ; g++ -O0 -I$(ROOT) -I$(ROOT)/include -c $< -o $@
