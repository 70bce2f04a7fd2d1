//! Who a group's people are, for a model whose variety rules have populations or ages.

use crate::Model;
use crate::scene::GroupDescription;
use egui::{DragValue, Ui};

const ADULTS: [f32; 2] = [20.0, 65.0];

pub(super) fn show(ui: &mut Ui, group: &mut GroupDescription, model: &Model) {
    let rules = &model.file().variety;
    let mut shape = group.shape().cloned().unwrap_or_default();
    group.apply_population(&mut shape);
    let before = (shape.variety.population, shape.variety.ages);
    let (mut population, mut ages) = before.clone();
    if !rules.populations.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut population, None, "everyone");
            rules
                .populations
                .keys()
                .for_each(|name| drop(ui.selectable_value(&mut population, Some(name.clone()), name)));
        });
    }
    if let [[_, youngest], .., [_, oldest]] = rules.years[..] {
        ui.horizontal(|ui| {
            let mut has_range = ages.is_some();
            if ui.checkbox(&mut has_range, "Ages from").changed() {
                ages = has_range.then_some(ADULTS);
            }
            let Some(range) = &mut ages else { return };
            for (end, name) in ["least age", "greatest age"].into_iter().enumerate() {
                let bounds = [youngest..=range[1], range[0]..=oldest][end].clone();
                let field = DragValue::new(&mut range[end]).range(bounds).clamp_existing_to_range(false);
                super::named(&ui.add(field.max_decimals(0).update_while_editing(false)), name);
            }
        });
    }
    if (&population, ages) != (&before.0, before.1) {
        (group.population, group.ages) = (population, ages);
        // The shape's own would otherwise show through wherever the group has none.
        group
            .shape_mut()
            .into_iter()
            .for_each(|shape| (shape.variety.population, shape.variety.ages) = (None, None));
    }
}
