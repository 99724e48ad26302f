// usage: predict TYPE DEPTH < INPUT     Prints motion_predict's results, with denormals flushed if FLUSH is defined.
// The input is any number of: two factors as doubles, then three Columns.
#include <stdio.h>
#include <stdlib.h>

#include "protocol/codec/motion/extrapolation.c"

static void flush_denormals(void)
{
#if defined(FLUSH) && defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(FLUSH)
    __asm__ volatile("msr fpcr, %0" : : "r"(1ul << 24));
#endif
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    flush_denormals();
    Field field = {.type = atoi(argv[1]), .depth = atoi(argv[2])};
    Column past[DEEPEST];
    while (fread(field.factors, sizeof field.factors, 1, stdin) && fread(past, sizeof past, 1, stdin)) {
        motion_predict(&field, past, sizeof(Column) / 4 / field_words(&field));
        fwrite(past, sizeof(Column), 1, stdout);
    }
    return 0;
}
