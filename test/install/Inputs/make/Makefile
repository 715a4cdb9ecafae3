CXXFLAGS += -O2 -Werror -MMD $(shell pkg-config --cflags rseqcc)
LDLIBS += $(shell pkg-config --libs rseqcc)

app: main.o hits.o
	$(CXX) $(CXXFLAGS) $^ $(LDLIBS) -o $@

-include main.d hits.d
