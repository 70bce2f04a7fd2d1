//! Holding the shaders to the Rust beside them, and to other people's compilers.

mod compilers;
mod layouts;
mod variants;
