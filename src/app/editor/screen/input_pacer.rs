//! Giving each shortcut, and each press and release of a button, a pass of egui of its own within the frame.
//!
//! egui sees only how a pass's input ended, and tests the pointer against the last pass's layout. When frames are slow,
//! it would miss a whole click on a slider, a click in a menu that has just been opened, and an undo before a save.

use egui::{Context, Event, FullOutput, RawInput, Ui};

/// Runs as many passes as a frame's input needs, and returns all that they ask for.
pub(super) fn run_paced(context: &Context, mut input: RawInput, mut show: impl FnMut(&mut Ui)) -> FullOutput {
    let mut events = std::mem::take(&mut input.events);
    let mut output = FullOutput::default();
    loop {
        let last = events.iter().position(ends_a_pass);
        let own = events.drain(..last.map_or(events.len(), |index| index + 1)).collect();
        output.append(context.run_ui(RawInput { events: own, ..input.take() }, &mut show));
        if last.is_none() {
            return output;
        }
        // What the click opened or moved must be laid out before the pointer is tested against it.
        if !events.is_empty() {
            output.append(context.run_ui(input.take(), &mut show));
        }
    }
}

fn ends_a_pass(event: &Event) -> bool {
    match event {
        Event::PointerButton { .. } => true,
        Event::Key { pressed, repeat, modifiers, .. } => *pressed && !repeat && modifiers.command,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::{Pos2, pos2};

    fn click(pos: Pos2) -> Vec<Event> {
        let button = |pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        vec![Event::PointerMoved(pos), button(true), button(false)]
    }

    /// Returns a slider's value, and how often the item of a menu was chosen, after frames that take two seconds each.
    fn after(frames: Vec<Vec<Event>>) -> (f32, u32) {
        let context = Context::default();
        crate::app::editor::theme::apply(&context);
        let (mut value, mut chosen) = (0.0, 0);
        for (index, events) in [Vec::new()].into_iter().chain(frames).enumerate() {
            let input = RawInput { events, time: Some(2.0 * index as f64), ..Default::default() };
            let mut output = run_paced(&context, input, |ui| {
                ui.add(egui::Slider::new(&mut value, 0.0..=1.0));
                ui.menu_button("Menu", |ui| chosen += u32::from(ui.button("Item").clicked()));
            });
            output.textures_delta.clear();
        }
        (value, chosen)
    }

    #[test]
    fn no_click_is_lost_however_it_falls_among_slow_frames() {
        let events = [pos2(80.0, 8.0), pos2(20.0, 36.0), pos2(20.0, 64.0)].map(click).concat();
        for per_frame in 1..=events.len() {
            let (value, chosen) = after(events.chunks(per_frame).map(<[Event]>::to_vec).collect());
            assert!(value > 0.5 && chosen == 1, "{per_frame} events a frame gave {value} and {chosen}");
        }
    }
}
