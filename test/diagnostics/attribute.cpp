// RUN: %cxx -std=c++20 -fsyntax-only -Xclang -verify %s

// expected-error@+1 {{applies only to functions}}
[[rseq::critical]] int variable;

// expected-error@+1 {{applies only to functions}}
struct [[rseq::critical]] type {};

// expected-error@+1 {{applies only to functions}}
void parameter(int value __attribute__((rseq_critical)));

// expected-error@+1 {{takes no arguments}}
__attribute__((rseq_critical(1))) void with_argument();

void statement() {
  // expected-error@+1 {{cannot be applied to a statement}}
  [[rseq::critical]] {}
}

void defined_first() {}
// expected-error@+1 {{must come before the function's definition}}
[[rseq::critical]] void defined_first();
[[rseq::critical]] void defined_first(int overload);
