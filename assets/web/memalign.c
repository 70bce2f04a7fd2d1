// `libc_alloc` calls this, and Debian's wasi-libc has it only by its newer name.

#include <stdlib.h>

__attribute__((weak)) void *memalign(size_t alignment, size_t size) {
    return aligned_alloc(alignment, size);
}
