//! The grades of stand-in.

pub(crate) struct Tier {
    /// Among `BLOBS`.
    pub blobs: std::ops::Range<usize>,
    /// How far it counts as straying from the model, as a share of the model's size.
    pub error: f32,
}

/// At the default tolerance they take over below 15 pixels, and below 6.
pub(crate) const TIERS: [Tier; 2] =
    [Tier { blobs: 0..12, error: 1.0 / 30.0 }, Tier { blobs: 12..14, error: 1.0 / 12.0 }];
pub(crate) const BLOBS: usize = TIERS[1].blobs.end;
