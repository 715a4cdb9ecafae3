#include "inline.hpp"

void play_round_elsewhere() { play_round(); }

// Nothing calls this, so --gc-sections may drop it and its descriptors.
extern "C" [[rseq::critical]] void never_called() { hits.local() -= 7; }
