/* Puts cold code 512 MiB from the rest, as in a very large binary. AArch64
   then needs veneers, and RISC-V cannot relax a call. */
SECTIONS {
  .far 0x20000000 : { *(.text.unlikely .text.unlikely.*) }
}
INSERT AFTER .bss;
