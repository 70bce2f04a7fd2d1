fn main() -> std::process::ExitCode {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        keep_freed_memory();
    }
    shapewright::run_command_line()
}

/// A software driver frees its lists of triangles after each frame. glibc would hand those pages back to the system,
/// and fault them in again in the next. It keeps twice the size of the largest mapped block that it has seen freed,
/// if that was under 32 MiB: see `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}
