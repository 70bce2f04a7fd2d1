//! The generated clothes. Each is cut from a dress form, eased away from it, given a hem and painted.

mod accessories;
mod bottoms;
mod collars;
mod fabric;
mod headwear;
mod outerwear;
mod shoes;
mod tailoring;
mod top_pattern;
mod tops;
mod underclothes;

use super::body::Body;
use super::modelling::Part;
use crate::Result;
use rayon::prelude::*;
pub(super) use underclothes::with_underclothes;

pub(super) fn parts(body: &Body) -> Result<Vec<Part>> {
    let kinds =
        [&tops::ALL[..], &bottoms::ALL, &outerwear::ALL, &shoes::ALL, &headwear::ALL, &accessories::ALL];
    kinds.concat().into_par_iter().map(|make| make(body)).collect()
}
