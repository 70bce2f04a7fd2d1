//! The tabs, in the order of the job. Those that few need are in a menu after them.

use egui::{Button, Ui};

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) enum Tab {
    #[default]
    Person,
    Body,
    Face,
    Look,
    Motion,
    Crowd,
    Sliders,
    Joints,
    HumanoidMap,
    Options,
    Inspect,
}

const STEPS: [Tab; 6] = [Tab::Person, Tab::Body, Tab::Face, Tab::Look, Tab::Motion, Tab::Crowd];
const MORE: [Tab; 5] = [Tab::Sliders, Tab::Joints, Tab::HumanoidMap, Tab::Options, Tab::Inspect];

impl Tab {
    pub fn edits_a_person(self) -> bool {
        matches!(self, Self::Person | Self::Body | Self::Face | Self::Look | Self::Sliders | Self::Joints)
    }

    fn name(self, is_scene: bool) -> String {
        match self {
            Self::Crowd if is_scene => "Scene".to_owned(),
            Self::Sliders => "All sliders".to_owned(),
            Self::HumanoidMap => "Humanoid map".to_owned(),
            _ => format!("{self:?}"),
        }
    }
}

/// Returns the tab that was clicked.
pub(super) fn show(ui: &mut Ui, shown: Option<Tab>, is_scene: bool) -> Option<Tab> {
    let (mut clicked, other) = (None, shown.filter(|tab| MORE.contains(tab)));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding = egui::vec2(0.0, 5.0);
        ui.spacing_mut().interact_size.x = 0.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.columns_const(|[steps @ .., last]: &mut [Ui; 7]| {
            for (ui, tab) in steps.iter_mut().zip(STEPS) {
                let button = Button::selectable(shown == Some(tab), tab.name(is_scene));
                clicked = clicked.or(ui
                    .vertical_centered_justified(|ui| ui.add(button))
                    .inner
                    .clicked()
                    .then_some(tab));
            }
            let more = last
                .vertical_centered_justified(|ui| ui.add(Button::selectable(other.is_some(), "More")))
                .inner;
            egui::Popup::menu(&more).show(|ui| {
                ui.spacing_mut().button_padding = egui::vec2(8.0, 6.0);
                for tab in MORE {
                    clicked = clicked.or(ui
                        .selectable_label(shown == Some(tab), tab.name(is_scene))
                        .clicked()
                        .then_some(tab));
                }
            });
        });
    });
    ui.separator();
    clicked
}
