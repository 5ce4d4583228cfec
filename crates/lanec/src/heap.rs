//! Asks glibc and Linux for a heap of huge pages, which is kept until the command ends.
//!
//! A compilation touches a few megabytes once. In pages of 4 KiB, faulting them in is a quarter of
//! its time.

const HUGE_PAGE_BYTES: usize = 2 << 20;
/// The size of the heap's reservation. Only the pages that are touched cost memory.
const RESERVED_BYTES: usize = 256 << 20;

/// Each step is only advice, so a refusal changes nothing but speed.
pub(crate) fn reserve() {
    // SAFETY: no other thread runs yet. `block` is neither read nor written, and the advice leaves
    // contents alone.
    unsafe {
        // A block with a mapping of its own would have small pages.
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * RESERVED_BYTES as i32);
        let block = libc::malloc(RESERVED_BYTES - HUGE_PAGE_BYTES);
        if block.is_null() {
            return;
        }
        let padding = block.addr().next_multiple_of(HUGE_PAGE_BYTES) - block.addr();
        libc::madvise(
            block.wrapping_byte_add(padding),
            RESERVED_BYTES - 2 * HUGE_PAGE_BYTES,
            libc::MADV_HUGEPAGE,
        );
        // What comes before the first huge page stays allocated, so that nothing is put there.
        std::hint::black_box(libc::realloc(block, padding + 1));
    }
}
