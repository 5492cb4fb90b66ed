// The allocator that the libraries are given, which tracks their peak use.
#pragma once

#include <stdlib.h>

void *pqlab_malloc(size_t size);
void *pqlab_calloc(size_t count, size_t size);
void pqlab_free(void *block);

// PQClean has no setting for its allocator, so this file is forced into its FIPS 202 code.
#ifdef PQLAB_REPLACE_MALLOC
#define malloc pqlab_malloc
#define free pqlab_free
#endif
