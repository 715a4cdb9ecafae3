#ifndef HITS_H
#define HITS_H

void count_hit();
long total_hits();

#endif
