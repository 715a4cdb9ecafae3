project('app', 'cpp')

executable('app', 'main.cpp', 'hits.cpp', dependencies: dependency('rseqcc'))
