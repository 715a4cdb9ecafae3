/* Gives the test's own code pages that branch_protection.c can guard. Clang
   names its temporary objects after their sources. */
SECTIONS {
  .guarded : ALIGN(65536) {
    guarded_begin = .;
    *branch_protection-*.o(.text .text.*)
    *program-*.o(.text .text.*)
    *sequences-*.o(.text .text.*)
    . = ALIGN(65536);
    guarded_end = .;
  }
}
INSERT AFTER .bss;
