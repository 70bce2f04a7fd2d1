//! Removing a refused edit from the later edits that were made on top of it, field by field.

use crate::CharacterShape;
use crate::scene::{GroupDescription, SceneDescription};

/// Gives each field of `own` the value in `onto`, unless it has changed since `refused`. Every field must be listed.
macro_rules! rebase_fields {
    ($type:tt, $own:ident, $refused:ident, $onto:ident: $($field:ident)*) => {
        let $type { $($field),* } = $onto;
        $(if $own.$field == $refused.$field {
            $own.$field.clone_from($field);
        })*
    };
}

impl SceneDescription {
    /// Makes this document equal to `onto`, except for the fields that have changed since `refused`.
    pub(crate) fn rebase(&mut self, refused: &Self, onto: &Self) {
        if self.groups.len() == refused.groups.len() && refused.groups.len() >= onto.groups.len() {
            self.groups.truncate(onto.groups.len());
            for (own, (refused, onto)) in self.groups.iter_mut().zip(refused.groups.iter().zip(&onto.groups))
            {
                rebase_group(own, refused, onto);
            }
        }
        rebase_fields!(Self, self, refused, onto: schema version set groups camera light duration shuffle folder);
    }
}

fn rebase_group(own: &mut GroupDescription, refused: &GroupDescription, onto: &GroupDescription) {
    if let (Some(own), Some(refused), Some(onto)) = (own.shape_mut(), refused.shape(), onto.shape()) {
        rebase_fields!(CharacterShape, own, refused, onto:
            schema asset_id target sliders proportions colors hide show wear variety ground plant stretch
            skinning animations in_place humanoid refit pair synthesize transfer transfer_all bake);
    }
    rebase_fields!(GroupDescription, own, refused, onto:
        character animations count seed variation population ages scale area path width places layout floor clips layer face together
        from start rate to pick then avoid cues people);
}
