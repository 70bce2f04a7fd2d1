//! Draws a person's types, such as a child or an office worker, by their shares of a population.

use super::look_rules::TypeRule;
use crate::base::random::Random;
use std::collections::BTreeMap;

/// Gives the types their population's shares, and narrows them to what the base shape asks of their sliders.
///
/// `asked` returns the range that a slider must be in. A type keeps the part of its share that lies in that range.
pub(super) fn narrow(
    types: &mut [TypeRule],
    shares: Option<&BTreeMap<String, f32>>,
    asked: impl Fn(usize) -> Option<[f32; 2]>,
) {
    let mut narrowed = Vec::new();
    for one in types.iter_mut() {
        one.share = one.name.as_ref().and_then(|name| shares?.get(name)).copied().unwrap_or(one.share);
        let mut share = one.share;
        for (slider, range) in &mut one.sliders {
            let Some(wanted) = asked(*slider) else { continue };
            let [low, high] = [range[0].max(wanted[0]), range[1].min(wanted[1])];
            let is_point = wanted[0] == wanted[1] || range[0] == range[1];
            share *=
                if is_point { f32::from(low <= high) } else { (high - low).max(0.0) / (range[1] - range[0]) };
            *range = if low <= high { [low, high] } else { wanted };
        }
        narrowed.push(share);
    }
    if narrowed.iter().any(|&share| share > 0.0) {
        types.iter_mut().zip(narrowed).for_each(|(one, share)| one.share = share);
    }
}

/// Returns `None` if no type has a share.
pub(super) fn draw<'a>(types: &'a [TypeRule], random: &mut Random) -> Option<&'a TypeRule> {
    let mut left = random.unit() * types.iter().map(|one| one.share).sum::<f32>();
    let is_reached = |one: &&TypeRule| {
        left -= one.share;
        left < 0.0
    };
    types.iter().find(is_reached).or_else(|| types.iter().rfind(|one| one.share > 0.0))
}
