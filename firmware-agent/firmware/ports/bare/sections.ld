/* Everything is in RAM. A port defines the regions CODE and DATA, and the build PQLAB_STACK_ROOM. */
ENTRY(_start)

/* Above an algorithm's stack are the core's frames, and below it a guard. */
stack_bytes = PQLAB_STACK_ROOM + 4K;

SECTIONS {
  .text : { KEEP(*(.entry)) *(.entry.code .literal .literal.* .text .text.*) . = ALIGN(4); } > CODE
  .data : {
    *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
    . = ALIGN(4);
  } > DATA
  /* The C library keeps errno here. There is one thread, whose block this is. */
  .tbss (NOLOAD) : ALIGN(8) { tls_start = .; *(.tbss .tbss.*) } > DATA
  .bss (NOLOAD) : ALIGN(8) {
    bss_start = .;
    . += SIZEOF(.tbss);
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(8);
    bss_end = .;
  } > DATA
  /DISCARD/ : { *(.eh_frame .init_array .fini_array) }
}

/* The stack grows towards the heap's far end, and away from the firmware's own data. */
stack_top = ORIGIN(DATA) + LENGTH(DATA);
stack_bottom = stack_top - stack_bytes;
heap_start = bss_end;
heap_end = stack_bottom;
ASSERT(heap_start + 32K <= heap_end, "RSA-7680 needs a heap of 32 KiB")
