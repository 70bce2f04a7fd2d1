//! Telling a finger that scrolls a panel from one that drags what it came down on.
//!
//! egui gives a press to the slider under it at once. So the press is held back until the finger has shown which way
//! it goes, and a vertical drag reaches egui as a wheel's turning.

use egui::{Event, Pos2, TouchPhase, Vec2, vec2};

/// A finger has a direction once it has moved this many points.
const SLOP: f32 = 8.0;
/// A fling loses speed at this rate a second, and stops below this many points a second.
const FRICTION: f32 = 3.5;
const MIN_SPEED: f32 = 40.0;

#[derive(Default)]
enum Gesture {
    #[default]
    None,
    /// A finger has come down, so the next press is its.
    Touched,
    Undecided(Pos2, Box<Event>),
    Scrolling(Pos2),
    Flung,
}

#[derive(Default)]
pub(crate) struct TouchScroll {
    gesture: Gesture,
    /// The scroll's speed in points a second.
    speed: f32,
}

fn wheel(phase: TouchPhase, points: f32) -> Event {
    let (unit, source) = (egui::MouseWheelUnit::Point, egui::MouseWheelSource::Unknown);
    Event::MouseWheel { unit, delta: vec2(0.0, points), phase, source, modifiers: Default::default() }
}

impl TouchScroll {
    pub fn is_flung(&self) -> bool {
        matches!(self.gesture, Gesture::Flung)
    }

    /// Rewrites the events of a frame that comes `seconds` after the last. `scrolls` says where a finger may scroll.
    pub fn filter(&mut self, events: Vec<Event>, seconds: f32, scrolls: impl Fn(Pos2) -> bool) -> Vec<Event> {
        let (mut out, mut scrolled, was_flung) = (Vec::new(), 0.0, self.is_flung());
        for event in events {
            self.gesture = match (std::mem::take(&mut self.gesture), event) {
                (Gesture::None | Gesture::Flung, event @ Event::Touch { phase: TouchPhase::Start, .. }) => {
                    out.extend([wheel(TouchPhase::End, 0.0), event]);
                    Gesture::Touched
                }
                (Gesture::Touched, event @ Event::PointerButton { pos, pressed: true, .. })
                    if scrolls(pos) =>
                {
                    Gesture::Undecided(pos, event.into())
                }
                (Gesture::Undecided(from, press), Event::PointerMoved(to)) => match (to - from).abs() {
                    moved if moved.length() < SLOP => Gesture::Undecided(from, press),
                    Vec2 { x, y } if y > x => {
                        out.extend([wheel(TouchPhase::Start, 0.0), wheel(TouchPhase::Move, to.y - from.y)]);
                        (self.speed, scrolled) = (0.0, to.y - from.y);
                        Gesture::Scrolling(to)
                    }
                    _ => {
                        out.extend([*press, Event::PointerMoved(to)]);
                        Gesture::None
                    }
                },
                (Gesture::Scrolling(from), Event::PointerMoved(to)) => {
                    out.push(wheel(TouchPhase::Move, to.y - from.y));
                    scrolled += to.y - from.y;
                    Gesture::Scrolling(to)
                }
                (Gesture::Scrolling(_), Event::PointerButton { .. } | Event::PointerGone) => Gesture::Flung,
                // egui scrolls only what the pointer is over.
                (Gesture::Flung, Event::PointerGone) => Gesture::Flung,
                (Gesture::Undecided(..), Event::PointerGone) => Gesture::None,
                (gesture, event @ Event::PointerButton { .. }) => {
                    if let Gesture::Undecided(_, press) = gesture {
                        out.push(*press);
                    }
                    out.push(event);
                    Gesture::None
                }
                (gesture, event) => {
                    out.push(event);
                    gesture
                }
            };
        }
        if was_flung && self.is_flung() {
            self.speed *= (-FRICTION * seconds).exp();
            out.push(wheel(TouchPhase::Move, self.speed * seconds));
            if self.speed.abs() < MIN_SPEED {
                out.extend([wheel(TouchPhase::End, 0.0), Event::PointerGone]);
                self.gesture = Gesture::None;
            }
        } else {
            self.speed = self.speed.midpoint(scrolled / seconds.max(0.008));
        }
        out
    }
}
