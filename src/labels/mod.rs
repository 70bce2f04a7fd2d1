//! The labels of a picture of people, and the formats that trainers read. Nothing here needs a GPU.

mod arrays;
mod coco;
mod frame;
mod mot;
mod overlay;
mod people;
mod pinhole;
mod visibility;

pub use coco::CocoWriter;
pub use frame::Labels;
pub(crate) use people::LabeledCrowd;
pub(crate) use pinhole::Pinhole;
